"""What the words of a heading, or of a table's title, say that it holds."""

import re
from functools import lru_cache

from evshell.words import fold

DISEASE, SYMPTOM = "disease", "symptom"
SIDES = (DISEASE, SYMPTOM)
DETAILS = ("advice", "description", "group", "question")
WEIGHTS = {"weight", "mb", "md"}

_ENGLISH = {
    DISEASE: "disease diagnosis diagnoses prognosis condition illness disorder fault cause "
    "hypothesis hypotheses class pest problem then conclusion",
    SYMPTOM: "symptom sign finding evidence observation if premise",
    "weight": "weight mass belief bel cf certainty probability confidence score strength density",
    "mb": "mb",
    "md": "md disbelief",
    "id": "id",
    "code": "code",
    "name": "name label",
    "rule": "rule",
    "advice": "advice treatment solution remedy action recommendation prevention control "
    "management precaution",
    "description": "description desc definition note detail explanation comment remark",
    "group": "group category section part type",
    "question": "question ask prompt",
    "count": "count number patient case n year age page",
    "aside": "total sum prior prevalence incidence base rate plausibility created updated deleted "
    "image photo picture url slug user admin",
    "filler": "of the at expert factor value pair measure list",
}
_INDONESIAN = {
    DISEASE: "penyakit hama kerusakan gangguan diagnosa hipotesis masalah maka kesimpulan",
    SYMPTOM: "gejala ciri jika kondisi premis",
    "weight": "bobot nilai densitas probabilitas keyakinan kepercayaan",
    "code": "kode kd",
    "name": "nama nm",
    "rule": "aturan kaidah",
    "advice": "solusi saran srn penanganan pengobatan pengendalian pencegahan penanggulangan obat",
    "description": "deskripsi keterangan ket definisi penjelasan pengertian det penyebab catatan",
    "group": "kategori kelompok bagian jenis",
    "question": "pertanyaan",
    "count": "pasien kasus tahun umur usia",
    "aside": "jumlah gambar foto tanggal",
    "filler": "pakar dan daftar",
}
_OTHERS = {
    DISEASE: "krankheit diagnose maladie enfermedad enfermedades doenca malattia",
    SYMPTOM: "symptome sintoma sintomo",
    "weight": "gewicht poids peso",
    "code": "codigo codice",
    "name": "nom nombre nome",
}
_ROLES = {
    word: role
    for language in (_ENGLISH, _INDONESIAN, _OTHERS)
    for role, spellings in language.items()
    for word in spellings.split()
}
_RECORDS = (
    "user admin login account session migration history histories log result consultation patient "
    "tmp temp pengguna riwayat histori hasil konsultasi pasien analisa"
)
_COMMON_INDONESIAN = (
    "pada dan yang tidak atau dengan terdapat berwarna sakit nyeri demam batuk daun batang buah "
    "akar bercak busuk layu mati kuning kulit mata sulit sering muncul gatal mual "
    "dari saat bisa kurang mudah gagal perut kepala ginjal kencing muntah kejang bengkak lemas "
    "infeksi gangguan penyakit radang rusak tanaman"
)


@lru_cache(1 << 16)
def words(heading: str) -> tuple[str, ...]:
    """`idGejala` and `kodegejala` are two words each, as `id_gejala` is."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", " ", heading)
    plain = re.sub("[\u0300-\u036f]", "", fold(spaced))
    found: list[str] = []
    for word in re.findall(r"[^\W\d_]+", plain):
        joined = re.fullmatch("(id|kode|kd|nama|nm)(.{4,})", word)
        found += joined.groups() if joined and joined[2] in _ROLES else [word]
    return tuple(found)


@lru_cache(1 << 16)
def roles(heading: str) -> tuple[str, ...]:
    """For each word, its role; an empty one if it has none."""
    return tuple(_ROLES.get(w) or _ROLES.get(w.removesuffix("s"), "") for w in words(heading))


def is_known(heading: str) -> bool:
    """Whether every word has a role, as in `disease code` but not in `weight loss` or `N1`."""
    return bool(roles(heading)) and all(roles(heading)) and not heading[-1].isdigit()


def side(heading: str) -> str | None:
    """`disease` or `symptom`, whichever comes first: a corner cell names its rows first."""
    return next((role for role in roles(heading) if role in SIDES), None)


def opposite(which: str) -> str:
    return DISEASE if which == SYMPTOM else SYMPTOM


def names_records(title: str) -> bool:
    """Whether a table is an application's own: its users, or its past consultations."""
    return any(word.removesuffix("s") in _RECORDS.split() for word in words(title))


def is_indonesian(headings: list[str], names: list[str]) -> bool:
    """By the names that a reader will see or, where those are few or codes, by the headings."""
    common, english = set(_COMMON_INDONESIAN.split()), {"the", "of", "on", "and", "with", "is"}
    ours = sum(not common.isdisjoint(words(name)) for name in names)
    theirs = sum(not english.isdisjoint(words(name)) for name in names)
    sides = {word for which in SIDES for word in _INDONESIAN[which].split()}
    headed = any(sides.intersection(words(heading)) for heading in headings)
    return ours >= theirs if headed else ours > max(theirs, len(names) / 5)
