"""Platt scaling: turn a span's probability under the model into its chance of being right."""

from typing import NamedTuple

import numpy as np

_CAUTION = 10.0  # keeps a few outcomes from moving it far


class Calibration(NamedTuple):
    slope: float = 1.0
    shift: float = 0.0

    def refit(self, chances: np.ndarray, right: np.ndarray) -> "Calibration":
        """Move toward the outcomes of spans in titles that the model did not train on."""
        from scipy.optimize import minimize  # slow to import, and parsing has no use for it

        odds, sign = _log_odds(chances), np.where(right, 1, -1)

        def loss(values: np.ndarray) -> float:
            misfit = np.logaddexp(0, -sign * (values[0] * odds + values[1])).sum()
            return misfit + _CAUTION * ((values - self) ** 2).sum()

        return Calibration(*minimize(loss, self, bounds=[(0.2, 5), (-5, 5)]).x.tolist())

    def apply(self, chances: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-self.slope * _log_odds(chances) - self.shift))


def _log_odds(chances: np.ndarray) -> np.ndarray:
    bounded = np.clip(chances, 1e-5, 1 - 1e-5)
    return np.log(bounded / (1 - bounded))
