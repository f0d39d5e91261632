"""Settings of the linear GNN that suit a data set, or that show one of the debugger's verdicts."""

from gnnviz.models.parts.spec import Preset

TUTORIAL = Preset(
    "The well-known tutorial",
    "example18",
    {
        "model.state": 2,
        "model.hidden": 0,
        "model.embedding": 2,
        "model.dropout": 0,
        "model.bias_per": "edge",
        "model.steering": "none",
        "model.tolerance": 0,
        "model.max_iterations": 5,
        "learning_rate": 0.01,
        "weight_decay": 0.01,
        "epochs": 500,
    },
    "The tutorial reports a test accuracy of 0.667. Its code gathers each node's own state, so "
    "that nothing crosses an edge, and applies softmax twice. Both are mended here, and with nine "
    "test nodes and learned features the result swings widely from seed to seed.",
)
RANKING = Preset(
    "The paper's ranking network",
    "web-ranking",
    {
        "model.state": 1,
        "model.hidden": 5,
        "model.messages": "forward",
        "model.output": "product",
        "learning_rate": 0.02,
        "epochs": 600,
        "patience": 0,  # the loss rests for long before the two topics are told apart
    },
    default=True,
)
MOLECULES = Preset(
    "A small network for few molecules",
    "mutagenesis",
    {
        "model.state": 2,
        "model.hidden": 10,
        "model.steering": "none",
        "model.bias_per": "edge",
        "weight_decay": 1e-3,
    },
    default=True,
)
CONVERGE = Preset(
    "Converge",
    "karate",
    {"epochs": 60},
    "With μ below 1, F is a contraction whatever its weights.",
    verdict="converged",
)
CRAWL = Preset(
    "Crawl",
    "karate",
    {
        "model.state": 1,
        "model.mu": 1.02,
        "model.tolerance": 1e-6,
        "learning_rate": 2e-4,
        "epochs": 60,
    },
    "J's spectral radius is just below 1, so each step removes very little of the error.",
    verdict="slow",
)
DIVERGE = Preset(
    "Diverge",
    "karate",
    {"model.state": 1, "model.mu": 1.5, "model.max_iterations": 20, "epochs": 60},
    "With μ above 1 nothing holds the states back, and each step is larger than the last.",
    verdict="diverging",
)

PRESETS = (TUTORIAL, RANKING, MOLECULES, CONVERGE, CRAWL, DIVERGE)
