"""Models as people write them, with data for each, and the loop that trains them."""

import torch
from torch import nn
from torch.nn import functional as F
from torch_geometric import nn as geometric
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub


def karate(features=6):
    """Shuffled edges, and features that are not one-hot, so that neither can be made up."""
    generator, data = torch.Generator().manual_seed(0), KarateClub()[0]
    data.x = torch.randn(34, features, generator=generator) * 3 + 1
    data.edge_index = data.edge_index[:, torch.randperm(156, generator=generator)]
    data.val_mask = ~data.train_mask & (torch.arange(34) % 2 == 0)
    data.test_mask = ~data.train_mask & ~data.val_mask
    return data


def molecules(count=12):
    generator, graphs = torch.Generator().manual_seed(0), []
    for index in range(count):
        ring = torch.arange(size := 4 + index % 3)
        edges = torch.stack([ring, (ring + 1) % size])
        bonds = torch.rand(size, 2, generator=generator).repeat(2, 1)
        x, y = torch.randn(size, 6, generator=generator), torch.tensor([index % 3])
        graphs.append(Data(x, torch.cat([edges, edges.flip(0)], dim=1), bonds, y))
    return graphs


def matrix(edge_index, power=(0.5, 0.5), count=34):
    joined = torch.eye(count).index_put(tuple(edge_index), torch.tensor(1.0))
    degrees = joined.sum(dim=1)
    return degrees[:, None] ** -power[0] * joined * degrees ** -power[1]


class Net(nn.Module):
    def __init__(self, features=6, outputs=4, **options):
        super().__init__()
        self.first = geometric.GCNConv(features, 8, **options)
        self.norm = nn.BatchNorm1d(8)
        self.second = geometric.GCNConv(8, outputs, **options)

    def hidden(self, x, edge_index):
        return self.norm(self.first(x, edge_index)).relu_()

    def forward(self, x, edge_index):
        self.kept = self.hidden(x, edge_index)  # which deepcopy refuses
        return self.second(F.dropout(self.kept, 0.5, self.training), edge_index)


class Convolution(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) / 3)

    def forward(self, h, adj):
        return adj @ (h @ self.weight)


class Plain(nn.Module):
    def __init__(self, features=6, outputs=4):
        super().__init__()
        self.first, self.second = Convolution(features, 8), Convolution(8, outputs)

    def forward(self, x, adj):
        return self.second(self.first(x, adj).relu(), adj).log_softmax(dim=1)


class Pooling(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = geometric.GINEConv(nn.Linear(6, 8), edge_dim=2)
        self.head = nn.Linear(8, 3)

    def pooled(self, data):
        h = self.layer(data.x, data.edge_index, data.edge_attr).relu()
        return geometric.global_add_pool(h, data.batch)

    def forward(self, data):
        return self.head(self.pooled(data))


def trained(model, data, call, epochs=3, after=lambda loss: None):
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(epochs):
        optimiser.zero_grad()
        loss = F.cross_entropy(call(model)[data.train_mask], data.y[data.train_mask])
        loss.backward()
        optimiser.step()
        after(loss)


def evaluated(model, call):
    with torch.no_grad():
        return call(model.eval()).numpy()
