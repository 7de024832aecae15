"""`pgmstudio dsep`."""

from argparse import ArgumentParser, Namespace

from pgmstudio.cli import common
from pgmstudio.engine.unrolled import repeats
from pgmstudio.graph import questions
from pgmstudio.graph.lazy import Page, first_page
from pgmstudio.model.errors import TooLarge, braced, listed
from pgmstudio.model.posing import posed


def declare(parser: ArgumentParser) -> None:
    """Say whether two sets of nodes are d-separated, and explain their trails."""
    common.add_file(parser)
    parser.add_argument("x", metavar="X", help="a node, or several with commas between")
    parser.add_argument("y", metavar="Y", help="likewise")
    parser.add_argument("-g", "--given", metavar="Z", nargs="+", action="extend", default=[], help="the observed nodes")
    parser.add_argument("--trails", metavar="N", type=common.count, default=5, help="how many to explain (default: 5)")
    parser.add_argument("--separators", metavar="N", type=common.count, help="also list up to N minimal separators")
    common.add_steps(parser)
    common.add_json(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    model = common.read_model(options.file)
    if repeats(model, options.steps) and options.steps is not None:
        model = posed(model, {}, steps=options.steps)
    x, y, given = (common.node_names(model, words) for words in ([options.x], [options.y], options.given))
    separated = questions.d_separated(model, x, y, given)
    try:
        trails = first_page(questions.trails(model, x, y, given), options.trails)
    except TooLarge as error:  # the verdict needs only a few instances of a plate, and trails all of them
        common.report_losses([f"The trails are not listed. {error}"])
        trails, options.trails = Page([], False), 0
    with common.progress("Searching"):
        separators = options.separators and questions.minimal_separators(model, x, y, limit=options.separators)
    if options.json:
        listing = [{"trail": str(t), "active": t.is_active, "explanation": t.explanation()} for t in trails.items]
        extra = {"separators": list(map(sorted, separators))} if options.separators else {}
        common.print_json(
            {"d_separated": separated, "trails": listing, "all_trails_listed": trails.is_complete, **extra}
        )
        return
    verdict = "d-separated" if separated else "d-connected"
    print(f"{', '.join(x)} and {', '.join(y)} are {verdict}{f' given {listed(given, len(given))}' if given else ''}.")
    for trail in trails.items:
        print(f"\n{'Active' if trail.is_active else 'Blocked'}: {trail}", *trail.explanation(), sep="\n  ")
    if options.trails and not trails.is_complete:
        print("\nThere are more trails; --trails shows more.")
    if options.separators:
        print("\nMinimal separators:", *(map(braced, separators) if separators else ["none exists"]), sep="\n  ")
