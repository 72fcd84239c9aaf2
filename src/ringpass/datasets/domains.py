"""The rows of a domain, in a manifest or in a table of scores."""

import pandas as pd

from ringpass.datasets.labels import FAKE, REAL, is_synthetic


def in_domain(table: pd.DataFrame, name: str) -> pd.Series:
    """`progan` takes in `progan/cat`."""
    return (table["domain"] == name) | table["domain"].str.startswith(f"{name}/")


def against_reals(table: pd.DataFrame, own: pd.Series) -> pd.DataFrame:
    """The rows `own` and, if they hold no reals, the first there are of: those that their layout
    names, those of the domains without fakes, and all."""
    is_real, domain = table["label"] == REAL, table["domain"]
    if not own.any() or (own & is_real).any():
        return table[own]
    named = is_real & domain.isin(table["reals"][own].unique())
    shared = is_real & ~domain.isin(domain[~is_real].unique())
    return table[own | next((reals for reals in (named, shared) if reals.any()), is_real)]


def domains(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each domain that has fakes, with the reals that they are set against."""
    names = sorted(table["domain"][table["label"] == FAKE].unique())
    return {name: against_reals(table, table["domain"] == name) for name in names}


def without_made_fakes(table: pd.DataFrame) -> pd.DataFrame:
    """Unless there are no others: beside them, easy fakes would flatter a figure or a threshold."""
    natural = table[~table["path"].map(is_synthetic).astype(bool)]
    return natural if (natural["label"] == FAKE).any() else table
