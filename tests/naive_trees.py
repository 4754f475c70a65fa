"""A slow, plain Hoeffding tree for numeric features, written from MOA's rules with scipy."""

import numpy as np
from scipy.stats import entropy, norm


def log_density(x, mean, deviation):
    """No feature counts as farther from its mean than where its density would underflow."""
    reach = np.sqrt(2 * 700) * deviation
    return norm.logpdf(np.clip(x, mean - reach, mean + reach), mean, deviation).sum()


class Node:
    def __init__(self, weights):
        self.inherited = self.weights = np.array(weights, float)
        self.rows, self.lead, self.attempted, self.test = [], 0, self.weights.sum(), None

    def leaf(self, x):
        if self.test is None:
            return self
        return self.children[int(x[self.test[0]] > self.test[1])].leaf(x)

    def gaussian(self, label):
        X, w = (np.array([row[i] for row in self.rows if row[1] == label]) for i in (0, 2))
        if len(X) == 0:
            return None
        mean = np.average(X, axis=0, weights=w)
        deviation = np.sqrt(w @ (X - mean) ** 2 / (w.sum() - 1)) if len(X) > 1 else 0 * mean
        return w.sum(), mean, deviation, X.min(axis=0), X.max(axis=0)

    def bayes(self, x):
        if not self.rows:
            return self.weights
        models = map(self.gaussian, range(len(self.weights)))
        logs = np.array(
            [log_density(x, m[1], m[2]) if m and m[2].all() else -np.inf for m in models]
        )
        return (
            self.weights * np.exp(logs - logs.max()) if logs.max() > -np.inf else 0 * self.weights
        )

    def vote(self, x):
        votes = self.weights if self.lead < 0 else self.bayes(x)
        return votes / votes.sum() if votes.any() else votes + 1 / len(votes)

    def learn(self, x, label, weight, grace, delta, tie):
        self.lead += weight * (
            int(self.bayes(x).argmax() == label) - int(self.weights.argmax() == label)
        )
        self.weights = self.weights + weight * (np.arange(len(self.weights)) == label)
        self.rows.append((x, label, weight))
        if self.weights.sum() - self.attempted < grace:
            return
        self.attempted, classes = self.weights.sum(), np.count_nonzero(self.weights)
        second, best = sorted(map(self.best_split, range(len(x))), key=lambda s: -s[0])[-2:]
        bound = np.log2(classes) * np.sqrt(np.log(1 / delta) / (2 * self.weights.sum()))
        if classes > 1 and best[0] < np.inf and (second[0] - best[0] > bound or bound < tie):
            self.test, self.children = best[1], [Node(side) for side in best[2]]

    def best_split(self, feature):
        models = [self.gaussian(label) for label in range(len(self.weights))]
        values, best = [row[0][feature] for row in self.rows], (np.inf,)
        for threshold in np.linspace(min(values), max(values), 12)[1:-1]:
            sides = np.zeros((2, len(models)))
            for label, model in enumerate(models):
                if model:
                    weight, (mean, deviation, low, high) = model[0], (m[feature] for m in model[1:])
                    share = (
                        0
                        if threshold < low
                        else 1
                        if threshold >= high
                        else norm.cdf(threshold, mean, deviation)
                    )
                    sides[:, label] = weight * share, weight * (1 - share)
            if sides.sum(axis=1).min() > 0.01 * sides.sum():
                left = np.average(entropy(sides, base=2, axis=1), weights=sides.sum(axis=1))
                best = min(best, (left, (feature, threshold), sides), key=lambda s: s[0])
        return best


def naive_tree_scores(X, y, weights, grace, delta, tie):
    root, scores = Node(np.zeros(y.max() + 1)), []
    for x, label, weight in zip(X, y, weights, strict=True):
        scores.append(root.leaf(x).vote(x))
        if weight:
            root.leaf(x).learn(x, label, weight, grace, delta, tie)
    return np.array(scores)
