"""What a batch run tells the user when it ends."""

from collections.abc import Sequence

from evshell.render.wording import counted
from evshell.run.batch import Summary


def fault_lines(faults: Sequence[str], count: int) -> list[str]:
    more = count - len(faults)
    return [*faults, f"... and {counted(more, 'more bad row')}."] if more else list(faults)


def summary_lines(summary: Summary, output: str | None) -> list[str]:
    counts = summary.counts
    marked = {
        "with bad values": counts.bad,
        "in total conflict": counts.in_conflict,
        "out of reach": counts.unsolved,
        "with a mode out of reach": counts.out_of_reach - counts.unsolved,
        "approximate": counts.approximate,
    }
    parts = [f"{count:,} {what}" for what, count in marked.items() if count]
    lines = [*summary.notes, *fault_lines(summary.faults, counts.bad)]
    if summary.blank_rows:
        lines.append(f"Skipped {counted(summary.blank_rows, 'blank row')}.")
    if counts.disagreements:
        lines.append(
            "Dempster-Shafer and Bayes give different verdicts in "
            f"{counted(counts.disagreements, 'row')} (see `..._agreement`)."
        )
    if counts.unfamiliar:
        lines.append(
            "Answers outside what the rules know gave no support in "
            f"{counted(counts.unfamiliar, 'row')} (see `unfamiliar`)."
        )
    if counts.without_certainty:
        lines.append(
            f"Some certainty factors are blank in {counted(counts.without_certainty, 'row')}; "
            "`evshell query --mode cf` on one of them says why."
        )
    done = f"Wrote {counted(counts.rows, 'row')}" + (f" to {output}" if output else "")
    return [*lines, f"{done}: {', '.join(parts)} (see `status`)." if parts else f"{done}."]
