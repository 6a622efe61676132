"""Write a year of synthetic loans, a file a month, as a scorecard in production would log them.

    python make_loans.py [FOLDER]

From July a growing share of applicants overstate their income. The scorecard believes them, so `income` shifts and
its ranking decays. Nothing else changes. The output depends only on SEED.
"""

import csv
import math
import random
import sys
from pathlib import Path
from statistics import NormalDist

SEED = 2025
LOANS_A_MONTH = 3000
# For each month, the share of applicants who overstate their income.
OVERSTATING = [0, 0, 0, 0, 0, 0, 0.02, 0.04, 0.28, 0.34, 0.4, 0.45]
REGIONS = ["North", "South", "East", "West"]


def default_chance(income: float, amount: float, utilisation: float, late_payments: int) -> float:
    log_odds = -3.3 - 2.6 * math.log(income / 42_000) + 0.7 * math.log(amount / 9_000)
    return 1 / (1 + math.exp(-(log_odds + 1.6 * utilisation + 0.45 * late_payments)))


def loan(draw: random.Random, overstating: float) -> dict[str, object]:
    # Only random() is promised to give the same numbers in every version of Python.
    def spread(median: float, sigma: float) -> int:
        return round(median * math.exp(NormalDist(0, sigma).inv_cdf(draw.random()))) // 100 * 100

    income, amount = spread(42_000, 0.4), spread(9_000, 0.5)
    utilisation = round(draw.random() ** 1.5, 2)
    late_payments = sum(draw.random() < 0.12 for _ in range(4))
    overstated = spread(110_000, 0.2)
    stated = max(income, overstated) if draw.random() < overstating else income
    return {
        "region": REGIONS[int(draw.random() * len(REGIONS))],
        "income": stated,
        "amount": amount,
        "utilisation": utilisation,
        "late_payments": late_payments,
        "p_default": f"{min(max(default_chance(stated, amount, utilisation, late_payments), 1e-4), 0.9999):.4f}",
        "defaulted": "yes" if draw.random() < default_chance(income, amount, utilisation, late_payments) else "no",
    }


def write_loans(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    batches = {"development": 0.0} | {f"2025-{month:02}": share for month, share in enumerate(OVERSTATING, start=1)}
    draw = random.Random(SEED)
    for name, overstating in batches.items():
        loans = [loan(draw, overstating) for _ in range(LOANS_A_MONTH)]
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, loans[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(loans)


if __name__ == "__main__":
    write_loans(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
