"""Every tuned number of the engine, with its reason.

None changes an exact figure: they decide only which route is taken, and when to give up.
"""

# Time. It is counted in multiplications of about 2.5 ns, so that every machine chooses alike.
FULL_WORK = 4e9  # for one case: some ten seconds
QUICK_WORK = 2e7  # a twentieth of a second, which nobody notices
PLANNING_WORK = 1e5  # what Python spends on planning one rule
BLOCK_WORK = 2e6  # for each case of a block; past it, planning each case alone is quicker
BLOCK_RULE_WORK = 3e4  # and this much more for each rule, since only some fire in any one case
FITTING_WORK = 4e6  # for each case of a fit, which runs its plan dozens of times
VARYING_WORK = 5e8  # for a plan that is run backwards once for each figure
SEARCH_WORK = 3e9  # for building a diagram, which may come to nothing
SAMPLING_WORK = 4e8  # for refining an estimate that is already fair
REPORTED_WORK = 2e8  # half a second: from here on, progress is reported
INNER_WORK = 1e8  # for the evidence outside a hierarchy, whose focal sets multiply the rest
MARGIN = 10  # costs are rough, so a later route must be this many times cheaper to be chosen

# Memory, in entries of an array. These keep a plan under 2 GB.
LARGEST_TABLE = 1 << 24  # any one array of a running plan
LARGEST_PLAN = 40_000_000  # the indices and coefficients that a plan keeps
LARGEST_TRUTH_TABLE = 1 << 22  # worlds that are listed only to plan
LARGEST_DRAW_TABLE = 1 << 18  # worlds of one table in the sampler, where an entry is many draws
LARGEST_TAPE = 100_000_000  # all the tables of a plan that is run backwards
LARGEST_BLOCK = 1 << 22  # the weights of one block of cases
CACHED_NUMBERS = 1 << 18  # what fits in the processor's cache
TAPE_OVERHEAD = 4  # a tape keeps every array, so a plan that is differentiated must be smaller

# Blocks of cases.
FEWEST_CASES = 64  # with fewer, a block spends its time in Python
SHARING_CASES = 8  # from here on, finding the products that tables share pays
MANY_CASES = 2048  # from here on, unrolling a small plan pays, and more planning no longer does
MOST_CASES = 1 << 17  # threads gain only if each NumPy call outlasts the handing over of the lock
SMALL_PLAN = 600  # multiplications a case, up to which a plan is unrolled
MOST_PLANS = 512  # kept at once
QUIET_CASES = 20  # that are planned one by one before progress is reported
VARIANTS_AT_ONCE = 512  # each holds its own copy of the answers
LONG_ROW = 256  # cases, from which adding to rows in place beats copying them
FEWEST_TAPED = 16  # cases on one tape, however large the plan
FEWEST_COLUMNS = 4  # of figures on one tape: NumPy is slow along a shorter axis

# Simplifying.
SMALL_FRAME = 24  # values: coarsening a frame this small costs more than it saves
WIDEST_RULE = 1 << 8  # worlds that a proposition may span before it is cut into a chain
WIDEST_ROW = 1 << 14  # the same for a row of a probability table, which is best kept whole

# Routes.
MOST_STATES = 6000  # of a frame's lattice: n states take n² steps to plan
MOST_LONE_STATES = 300  # the same for one frame in one case, which has cheaper routes
LARGE_CONTOUR = 1 << 20  # rules times values, past which a hierarchy may well be quicker
FEWEST_DENIED = 6  # each denied class doubles the focal sets: with fewer, listing them is quicker
MOST_INTERSECTIONS = 60_000_000  # of focal sets; each is kept as an index
MOST_SWITCHES = 14  # that are conditioned on: each doubles the work
HUB = 40  # neighbours, from which a variable ends up in nearly every table anyway
SWEEP_STEPS = 2000  # frames times the starts that are tried for a diagram's order
SWEEP_WINDOW = 64  # only the latest candidates are weighed, which keeps a sweep linear
BETTER_SWEEP = 0.8  # the queried frame is the best start, unless another costs this share or less
EASY_SWEEP = 1000  # the cost for each frame under which no better order is sought

# Hard spots in chains.
MOST_HARD_SPOTS = 16  # frames that are taken by cases: each adds states to the frame it leads to
RULES_A_HARD_SPOT = 40  # with fewer rules than this for each, a diagram is quicker
DEEPEST_CASES = 3  # within one another: each doubles the rules that follow
MOST_BRANCH_STATES = 64  # of a frame's copy in one branch
MOST_BRANCH_MEETINGS = 64  # ways in which the other branches can meet one claim of the largest
CUTS_TRIED = 8  # for one loop: each trial is a pass over it
REWRITTEN_GROWTH = 4  # times as many rules as there were: one loop through them all takes 3
REWRITTEN_RULES = 300  # and this many more, which take a few milliseconds

# Gates.
MOST_EVENT_SETS = 64  # that the evidence on one frame can leave: each takes a bit
ORDERING_WORK = 20_000_000  # wires that are followed to order the inputs by weight
TINY_DIAGRAM = 1500  # steps that Python takes in the time that OxiDD needs to start
ATTRACTIONS = 30  # rounds, after which nodes hardly move
# Each cap on a diagram's nodes, and how many orders are tried under it.
DIAGRAM_ROUNDS = (1 << 15, 1), (1 << 19, 1), (1 << 17, 7), (1 << 21, 7), (1 << 23, 2)
DOUBTED_AT_ONCE = 12  # precise events of a tree that can help and harm, which one plan varies
FEW_EVENTS = 4  # that are queried under evidence on gates, and each given a diagram of its own
BITS_AT_ONCE = 12  # that OxiDD takes out of a diagram in one operation
DEEPEST_DIAGRAM = 2000  # levels: OxiDD recurses on each, and must keep within a stack of 1 MB
NODE_WORK = 200  # for OxiDD to make a node
PLAIN_STEP_WORK = 2000  # for a step in Python, counted high so as to keep within a browser's memory
FEW_GATES = 8  # up to which explanations vary the gates' own rules, as they do any others
KEPT_DIAGRAMS = 4  # so that further answers and explanations build nothing

# Networks.
SMALL_CLIQUE = 512  # entries, up to which one array is quicker than several NumPy calls
LARGEST_READER = 1 << 15  # entries of a matrix that reads all the marginals of a clique at once
LARGEST_CLIQUE = 1 << 32  # a clique is never written out, so this only stops a hopeless search
LARGEST_JUNCTION_TREE = 200_000_000  # all the arrays of both passes
MATRIX_SPEED = 8  # how much quicker a multiplication is inside a matrix product
MOST_JOINT = 256  # combinations of values that are tried for a query over several frames
SMALL_BORDER = 16  # worlds of the frames that further rules touch; these few are always tried
MOST_BORDER = 1024  # past this, planning for those worlds takes longer than planning for the rows
LEAST_TOTAL = 1e-250  # of a network's surviving mass, below which its derivatives may overflow

# Sampling. The 95% bound of a figure is 0.98 / sqrt(independent draws that survive).
WANTED_DRAWS = 100_000  # a bound of 0.003
FAIR_DRAWS = 12_000  # a bound under 0.01
FEWEST_DRAWS = 1_000  # a bound of 0.03; a rougher estimate is refused
DRAW_WORDS = 32  # of 64 draws each, in one island
STAGED_WORDS = 16  # the same in stages, where all the draws count and each costs more
WORD_WORK = 0.25  # an operation on one word of draws
CALL_WORK = 400  # a call to NumPy
LISTED = 1 << 22  # worlds times outcomes, up to which draws may start from a world
PLAIN_SHARE = 0.05  # if this share of plain draws survives, stages would gain little
FIRST_STAGE = 1 / 8  # of the rules
LEAST_STAGE_SHARE = 0.2  # a stage that leaves fewer of the draws is made shorter
FULL_ISLAND = 0.6  # survivors are copied until this share of the places is taken
FULL_AT_LAST = 0.95  # the same after the last stage, whose draws are the ones that are counted
# After a stage that leaves more than each share, how much longer the next is. It aims at a half.
STAGE_GROWTH = (0.9, 3), (0.7, 1.5), (0.45, 1), (0, 0.7)
FIRST_MOVE = 1 / 16  # of the rules, drawn again in one Metropolis step
BEST_ACCEPTANCE = 0.37  # the share of steps kept at which a round of the rules changes the most
UNSEEN_DRAWS = 3  # the rule of three: a 95% bound for an event that was never drawn
AGREEMENT = 3  # times the variance of chance, which the worst of thousands of shares may reach
ROUGHEST_VARIANT = 0.04  # a variant that the case's own draws give less well is drawn afresh
AFRESH_EFFORT = 2  # times one estimate's, for all those together

# One frame with many focal sets.
MOST_CROSSING = 16  # denials that a hierarchy takes outside its tree
CROSSED_CELLS = 40_000  # focal sets times values, where those are a large share of its denials
PLANNED_INTERSECTIONS = 6_000_000  # for one case; with more, it follows only the sets that matter
FEW_INTERSECTIONS = 10_000  # the same for a block, or among denials, where that is far quicker
FEW_SETS = 1 << 13  # intersections in one step of a case, up to which listing is tried first
MOST_LISTED_RULES = 100  # that fire in a case: each is a step, so with more the series goes first
MOST_DOUBLINGS = 22  # of a case's focal sets, past which listing them all is hopeless
PROVEN = 1e-9  # a figure with a proven bound under this counts as exact
VARIANT_MARGIN = 100  # times tighter for a case that is to be varied, which widens its bound
UNASKED_EXACTNESS = 10  # times less is spent on an exact answer that nobody asked for
SERIES_SHARE = 10  # the series gets one part in this many, since the listing may follow
SET_WORK = 1000  # for each set that one step of the listing may hold
CLOSE_ENOUGH = 1e-4  # a bound at which an estimate is no longer improved
FAST_FALL = 3  # unless each round divides the bound by this, which will soon prove it
LIGHTEST_TERM = 1e-17  # of the largest: a lighter one is never opened, only added to the bound
SERIES_WORK = 8e5  # for the series of one case; a bound that is still wide then falls slowly
LEADERS = (48, 24, 12, 6)  # the values that the series is narrowed to, until it can settle them
DRAWING_WORK = 1.5e7  # for the draws of one case, unless their bound is still above the next figure
WANTED_BOUND = 0.003  # as the sampling route's WANTED_DRAWS give
CALLS_WORK = 40_000  # what Python spends on one round of either

# Rounding.
ULP = 2.0**-52  # the gap between 1 and the next float
ROUNDING = 16 * ULP  # of its terms: what a subtraction can leave of a figure that is really 0
LEAST_FIGURE = 1e-5  # of what it was: a variant's figure below this keeps too few digits
LEAST_SURVIVING = 1e-6  # a variant that leaves less of the surviving mass is solved afresh
