"""The look of a published figure: black on white, with colour only where it says something."""

from pgmstudio.figure.marks import BLACK, FAINT, GREY, SHADE, WHITE, Style

LATENT = Style("latent", fill=WHITE, meaning="unobserved variable")
OBSERVED = Style("observed", fill=SHADE, meaning="observed variable")
UNMEASURED = Style("unmeasured", fill=WHITE, dash="dashed", meaning="unmeasured variable")
PARAMETER = Style("parameter", None, BLACK, meaning="fixed parameter")
GHOST = Style("earlier", "#808080", WHITE, meaning="variable in an earlier slice")
FACTOR = Style("factor", None, BLACK, meaning="factor")

ARROW = Style("arrow", meaning="direct dependence")
CONFOUNDING = Style("confounding", dash="dashed", meaning="hidden common cause")
INFORMATION = Style("information", dash="dashed", meaning="known when deciding")
UNDIRECTED = Style("undirected", meaning="shared potential")
SPOKE = Style("spoke", width=1.1)
CUT = Style("cut", FAINT, dash="dashed", meaning="cut by an intervention")
FADED = Style("faded", FAINT)
GHOST_ARROW = Style("earlier arrow", "#808080")

PLATE = Style("plate", width=1, radius=8, meaning="plate: its contents repeat")
SLICE = Style("slice", width=1, dash="dashed", radius=8, meaning="repeated at each time step")
GHOST_SLICE = Style("earlier slice", FAINT, width=1, dash="dashed", radius=8)

GROUP = Style("group", FAINT, width=1, dash="dotted", radius=4, meaning="group")
BOX = Style("collapsed", fill="#f2f2f2", width=1.1, radius=6, meaning="collapsed group")
SHEET = Style("sheet", GREY, WHITE, 0.9, radius=6)
UNSEEN = Style("unseen", None)

NOTE = Style("note", None, radius=4)

CARD = Style("card", fill=WHITE, width=1.1, radius=6)
HEADER = Style("header", None, radius=4.5)
TRACK = Style("track", None, "#f2f2f2")
BAR = Style("bar", None, "#b7cffb", meaning="probability")
CHOSEN = Style("chosen", None, GREY, meaning="observed value")
DENSITY = Style("density", "#2563eb", BAR.fill, 0.8)
