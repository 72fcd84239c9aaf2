"""Durall's classifiers on his own CelebA features, for which he published 100% accuracy.

python benchmarks/durall.py $DATA/durall/celeba_low_1000.npz
"""

import argparse

import numpy as np
import torch
from sklearn.model_selection import ShuffleSplit

from ringpass.common.settings import Part
from ringpass.models.losses import LOSSES

CLASSIFIERS = {
    "RBF SVM": Part(name="svm", kernel="rbf", c=6.37, gamma=0.86),
    "polynomial SVM": Part(name="svm", kernel="poly"),
    "linear SVM": Part(name="svm", kernel="linear"),
    "logistic regression": Part(name="logistic"),
    "logistic regression, c = 100": Part(name="logistic", c=100),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "features", help="An .npz file of `data` (N, rings) and `label` (1 = fake)."
    )
    with np.load(parser.parse_args().features) as file:
        features, labels = file["data"].astype(np.float16), file["label"]  # as a cache holds them
    for name, part in CLASSIFIERS.items():
        accuracies = []
        for train, test in ShuffleSplit(10, test_size=0.2, random_state=0).split(features):
            head = LOSSES.build(part, features.shape[1])
            head.fit(features[train], labels[train])
            verdicts = head.logits(torch.tensor(features[test]).float()).argmax(1).numpy()
            accuracies.append((verdicts == labels[test]).mean())
        print(f"{name}: mean {np.mean(accuracies):.2%}, lowest {min(accuracies):.2%} of 10 splits")


if __name__ == "__main__":
    main()
