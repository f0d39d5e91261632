"""Each page's tabs, with the words that go beside their pictures in the app and in a notebook."""

from typing import TYPE_CHECKING, NamedTuple

from gnnviz.figures.glossary import Symbols

if TYPE_CHECKING:
    from gnnviz.models.parts.spec import ModelSpec


class Tab(NamedTuple):
    name: str  # the value of a link's `view`. It stays when the title changes.
    title: str
    caption: str = ""  # what to look for; if empty, the model's summary
    equation: str = ""  # LaTeX; if empty, the model's
    symbols: Symbols | None = None  # the equation's letters that are not in the glossary

    def of(self, spec: "ModelSpec") -> "Tab":
        """With the model's words where it has none of its own."""
        tab = self._replace(caption=self.caption or spec.summary)
        return tab if self.equation else tab._replace(equation=spec.formula, symbols=spec.symbols)


def _named(*tabs: Tab) -> dict[str, Tab]:
    return {tab.name: tab for tab in tabs}


_SIGNALS: dict[str, tuple[str, ...]] = {
    "x": ("values", "The signal: one number on each node.", "signal"),
    "y": ("values", "The filtered signal.", "filtered"),
}

TABS = {
    "network": _named(
        Tab(
            "small-example",
            "Small example",
            "Eight friends, and the hours a week that each gives to sport and music. The network "
            "learns who joins the team, and who the band.",
        ),
        Tab(
            "any-model",
            "Any model",
            "Point at a number to see where it came from.",
        ),
    ),
    "graph": _named(Tab("look", "Look"), Tab("draw", "Draw"), Tab("load", "Load")),
    "train": _named(
        Tab("progress", "Progress"),
        Tab("mistakes", "Mistakes", "The graphs that the network gets most wrong come first."),
        Tab(
            "cross-validate",
            "Cross-validate",
            "Each fold is the test set once, for a network trained afresh.",
        ),
    ),
    "fixed-point": _named(
        Tab(
            "forward",
            "Forward",
            "From zero, every node updates its state again and again. If each step is at most "
            "q < 1 times the last, the states converge to a fixed point.",
        ),
        Tab(
            "adjoint",
            "Adjoint",
            "The gradient of the loss spreads backwards from the training nodes, by the adjoint "
            "iteration. "
            "Its fixed point gives the weights' gradient, and no forward step has to be stored.",
            r"\bar z \leftarrow \bar z J + \partial \mathcal L / \partial z,\quad "
            r"\partial \mathcal L / \partial W = \bar z\,\partial F / \partial W",
        ),
        Tab(
            "starts",
            "Starts",
            "A contraction forgets where it began. Look for paths that end in one point.",
            r"\|F(z_1) - F(z_2)\| \le q\,\|z_1 - z_2\|",
            {
                "q": (
                    "setting",
                    "The most that one update can stretch the gap between two states. Below 1, F "
                    "is a contraction.",
                    "norm",
                )
            },
        ),
        Tab(
            "contraction",
            "Contraction",
            "A norm below 1 is enough to converge, but is not needed: near the fixed point, the "
            "spectral radius decides. Click an epoch to go there.",
            r"\rho(J) \le \|J\|_1,\quad J = \partial F / \partial z",
        ),
        Tab(
            "solvers",
            "Solvers",
            "Solvers that remember their last steps can find a fixed point sooner, and even one "
            "that repels. The adjoint matches back-propagation while storing a single state.",
            r"z = F(z)",
        ),
        Tab(
            "report",
            "Report",
            "What the convergence debugger says of an iteration, with its replay.",
            r"z \leftarrow F(z)",
        ),
    ),
    "spectral": _named(
        Tab(
            "learned-filters",
            "Learned filters",
            "A layer multiplies the part of a signal at frequency λ by g(λ). Choose a filter and a "
            "node to see how far that filter spreads an impulse.",
        ),
        Tab(
            "measured",
            "Measured",
            "Add a small wave v of frequency λ to the features, and a layer changes by Jv. The "
            "gain is how much of that wave comes out. The leak comes out as other waves.",
            r"\text{gain}^2 + \text{leak}^2 = \|J v\|^2,\quad "
            r"J = \partial H / \partial X",
            {
                "gain": (
                    "function",
                    "How much of the wave comes out at its own frequency.",
                    "filter",
                ),
                "leak": (
                    "function",
                    "How much of the wave comes out at other frequencies.",
                    "leak",
                ),
                "v": (
                    "values",
                    "A small wave of one frequency, added to the features.",
                    "frequency",
                ),
                "J": (
                    "function",
                    "The Jacobian: how much the layer's output changes for a small change of each "
                    "feature.",
                    "",
                ),
                "H": ("values", "The layer's output, with a row for each node."),
            },
        ),
        Tab(
            "frequencies",
            "Frequencies",
            "Eigenvectors are the graph's waves. Low ones vary slowly; high ones flip between "
            "neighbours. Click an eigenvalue to see its own.",
        ),
        Tab(
            "design-a-filter",
            "Design a filter",
            "Drag the curve. Each frequency of the signal is multiplied by the curve's height "
            "there.",
            r"y = U\,g(\Lambda)\,U^\top x",
            _SIGNALS,
        ),
        Tab(
            "approximate",
            "Approximate",
            "Your filter, without eigenvectors. A polynomial of order K reaches exactly K hops; a "
            "Cayley filter reaches everywhere at once. Click a node.",
            r"g(L) \approx \sum_{k=0}^{K} \theta_k\,T_k(L - I)",
        ),
        Tab(
            "depth",
            "Depth",
            "Layer after layer, Â smooths any signal into a picture of the degrees. Without "
            "renormalisation, the signal also doubles each time.",
            r"E(x) = \sum_{u \sim n} A_{un} \left(x_u / \sqrt{d_u} - x_n / \sqrt{d_n}\right)^2",
            _SIGNALS
            | {
                "n": ("index", "One end of an edge.", "edges"),
                "u": ("index", "The other end of the edge.", "edges"),
            },
        ),
    ),
    "inspect": _named(
        Tab(
            "equation",
            "Equation",
            "Click a node, and choose a layer. Each row is one term of its sum: point at it to "
            "find the sender.",
        ),
        Tab(
            "influence",
            "Influence",
            "Coloured nodes are the receptive field: a small change to their features would reach "
            "the ringed node.",
        ),
        Tab("picture", "Picture"),
        Tab("what-if", "What if", "The weights stay frozen while the graph is edited."),
    ),
    "embeddings": _named(
        Tab(
            "picture",
            "Picture",
            "Each point is an embedding. Similar ones lie close together. Click one to see its "
            "nearest.",
        ),
        Tab(
            "epochs",
            "Epochs",
            "Each frame starts from the last, so you can follow a point as the classes separate.",
        ),
        Tab(
            "layers",
            "Layers",
            "From the features to the output: see which layer separates the classes.",
        ),
        Tab(
            "iterations",
            "Iterations",
            "The states on their way to the fixed point: each step reaches one more hop.",
        ),
        Tab(
            "before-and-after",
            "Before and after",
            "Compare the raw features, the untrained network and the trained one. Only what is "
            "new in the last picture was learned.",
        ),
    ),
    "limits": _named(
        Tab(
            "symmetry",
            "Symmetry",
            "A node's number is only a name. Shuffle the numbers: the matrix changes, but the "
            "graph does not, and so a network's answers should stay with their nodes.",
            r"f(P A P^\top, P X) = P\,f(A, X)",
            {
                "f": ("function", "The network: from a graph and its features to a row a node."),
                "P": ("graph", "The shuffle: a matrix that puts the rows in another order."),
            },
        ),
        Tab(
            "telling-graphs-apart",
            "Telling graphs apart",
            "The Weisfeiler–Leman test: nodes of one colour part ways if their neighbours' colours "
            "differ. Graphs that keep equal counts look alike to message passing.",
            r"c'_n = \big(c_n,\ \{\!\{c_u : u \to n\}\!\}\big)",
            {
                "c": ("values", "A node's colour. Double braces list colours with their repeats."),
                "c′": ("values", "Its next colour: one for each different pair of this kind."),
            },
        ),
        Tab(
            "over-smoothing",
            "Over-smoothing",
            "Each layer mixes a node with its neighbours. After too many, the cloud of nodes "
            "shrinks to one dot.",
            r"E(H) = \operatorname{tr}\left(H^\top (I - \hat A)\,H\right) / \|H\|^2",
            {"H": ("values", "The vectors of all nodes after a layer, with a row for each.")},
        ),
        Tab(
            "over-squashing",
            "Over-squashing",
            "News from far nodes must fit through few edges, and little arrives. Colour shows the "
            "sensitivity.",
            r"s = \left\| \partial y_n / \partial x_u \right\|",
            {"s": ("values", "The sensitivity of the ringed node n to any node u, however far.")},
        ),
        Tab(
            "attack",
            "Attack",
            "Click a node. With the weights frozen, a search adds or removes one edge at a time, "
            "and keeps the change that hurts that node's prediction most.",
            r"\text{margin} = y_c - \max_k y_k",
            {
                "margin": ("values", "How far the first answer is ahead. Below 0, it has flipped."),
                "c": ("index", "The class that was predicted before the attack."),
                "k": ("index", "Runs over the other classes."),
                "max": ("operator", "The highest of the other classes' scores."),
            },
        ),
    ),
    "compare": _named(
        Tab(
            "curves",
            "Curves",
            "Pin this run, then change the model or a setting. Choose by the validation score.",
        ),
        Tab("embeddings", "Embeddings", "Lasso points in one picture to find them in the others."),
        Tab("disagreement", "Disagreement", "Click a row, and Inspect opens on it."),
        Tab(
            "sweep",
            "Sweep",
            "A difference between two models counts only if it is larger than the variation "
            "between seeds.",
        ),
    ),
}

# The Train page's picture, if links are predicted.
LINKS = Tab(
    "progress",
    "Progress",
    "The model is not trained on the dashed edges. They light up as it finds them. Click a node.",
    r"p_{nu} = \mathrm{sigmoid}(y_n \cdot y_u)",
    {
        "p": ("values", "The score of a link between n and u, from 0 to 1."),
        "y": ("values", "A node's embedding: the vector that the network gives it."),
        "u": ("index", "Any other node."),
    },
)

# What the tab on over-smoothing opens with.
ADDED_LAYERS = Tab(
    "added-layers",
    "Adding layers",
    "Each layer mixes a node with its neighbours, and after many, all look alike. Try a remedy.",
    r"H' = H + f(H) / K",
    {
        "f": ("function", "The layer as it would be without its residual connection."),
        "K": ("setting", "How many layers have a residual connection."),
    },
)

# What a wavelet network shows in the place of learned filters.
WAVELETS = Tab(
    "learned-filters",
    "Learned filters",
    "A wavelet is heat that has spread from one node for a time s. Click a node.",
)
