"""The data-driven evidential belief function of Carranza and Hale (2003)."""

import numpy as np

from evshell.engine import Floats
from evshell.learning.sites.survey import Indices


def belief_functions(cells: Indices, sites: Indices) -> tuple[Floats, Floats]:
    """Bel and Dis of each of a layer's classes, from its cells and those that hold a site.

    With s a class's share of the cells that hold a site, and b its share of the other cells,
    W = s / b and W' = (1 - s) / (1 - b). Then Bel = W / sum W and Dis = W' / sum W'.

    "Evidential belief functions for data-driven geologically constrained mapping of gold
    potential, Baguio district, Philippines", Ore Geology Reviews 22.
    """
    others = np.maximum(cells - sites, 0.5)  # a class of sites alone would divide by zero
    of_sites, of_others = sites / sites.sum(), others / others.sum()
    inside, outside = of_sites / of_others, (1 - of_sites) / (1 - of_others)
    belief, disbelief = inside / inside.sum(), outside / outside.sum()
    total = np.maximum(belief + disbelief, 1)  # so that Unc is never below 0
    return belief / total, disbelief / total
