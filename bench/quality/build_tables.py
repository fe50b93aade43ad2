"""Build the fifteen tables of docs/benchmarks/accuracy.md from their public sources.

Each gets NAME-train.csv, NAME-test.csv and an entry in tables.json. Values are copied as they were published.
"""

import argparse
import csv
import json
import random
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

TEST_SHARE = 0.3
MOST_TRAINING_ROWS = 4000
MOST_TEST_ROWS = 3000

# A repository, and the commit that is read.
R = "vincentarelbundock/Rdatasets", "1dcc2bf5f955cc1224a3e1307256e1fe86b68dae"
GERON = "ageron/handson-ml2", "1e2115277b50f6c584cd668fa30e3af309a5b136"
UCI = "jbrownlee/Datasets", "d20fcb6402ae34e653d4513b00f39257bb37ed7f"


@dataclass
class Source:
    """Where a table is published. Lists of files and of columns are separated by spaces."""

    repository: tuple[str, str]
    files: str
    target: str
    task: str = "regression"
    dropped: str = ""  # columns that give the target away, repeat another, or are free text
    header: str = ""  # for files that have none


SOURCES = {
    "adult": Source(
        UCI,
        "adult-train.csv adult-test.csv",
        "income",
        "classification",
        header="age workclass fnlwgt education education_num marital occupation relationship race sex gain loss "
        "hours country income",
    ),
    "ames": Source(R, "csv/modeldata/ames.csv", "Sale_Price"),
    "california": Source(GERON, "datasets/housing/housing.csv", "median_house_value"),
    "caravan": Source(R, "csv/ISLR/Caravan.csv", "Purchase", "classification"),
    "churn": Source(R, "csv/modeldata/mlc_churn.csv", "churn", "classification"),
    "credit": Source(R, "csv/modeldata/credit_data.csv", "Status", "classification"),
    "diamonds": Source(R, "csv/ggplot2/diamonds.csv", "price"),
    "doctor-visits": Source(R, "csv/AER/NMES1988.csv", "visits", dropped="nvisits ovisits novisits emergency"),
    "hotel-rates": Source(R, "csv/modeldata/hotel_rates.csv", "avg_price_per_room", dropped="arrival_date_num"),
    "job-length": Source(R, "csv/modeldata/hpc_data.csv", "class", "classification"),
    "loan-rates": Source(
        R,
        "csv/openintro/loans_full_schema.csv",
        "interest_rate",
        dropped="emp_title installment grade sub_grade loan_status balance paid_total paid_principal paid_interest "
        "paid_late_fees",
    ),
    "medical-spend": Source(R, "csv/Ecdat/MedExp.csv", "med"),
    "process-yield": Source(R, "csv/modeldata/chem_proc_yield.csv", "yield"),
    "wages": Source(R, "csv/AER/CPS1988.csv", "wage"),
    "white-wine": Source(
        UCI,
        "winequality-white.csv",
        "quality",
        header="fixed_acidity volatile_acidity citric_acid sugar chlorides free_so2 total_so2 density ph sulphates "
        "alcohol quality",
    ),
}


def fetch(source: Source, file: str, clones: Path | None) -> str:
    repository, commit = source.repository
    if clones:
        return (clones / repository.split("/")[1] / file).read_text(encoding="utf-8")
    with urlopen(f"https://raw.githubusercontent.com/{repository}/{commit}/{file}", timeout=60) as response:
        return str(response.read().decode())


def tidy(value: str) -> str:
    """Adult writes a gap as ?, and ends the labels of its test file with a full stop."""
    return {"?": "", "<=50K.": "<=50K", ">50K.": ">50K"}.get(value, value)


def read(source: Source, clones: Path | None) -> list[dict[str, str]]:
    dropped = {"rownames", *source.dropped.split()}
    rows = []
    for file in source.files.split():
        lines = fetch(source, file, clones).splitlines()
        for row in csv.DictReader(lines, source.header.split() or None, skipinitialspace=True):
            rows.append({column: tidy(value) for column, value in row.items() if column not in dropped})
    return rows


def split(rows: list[dict[str, str]], seed: int) -> dict[str, list[dict[str, str]]]:
    # Python keeps the stream of random() from version to version, but not that of shuffle().
    rng = random.Random(seed)
    rows = sorted(rows, key=lambda _: rng.random())
    cut = len(rows) - int(TEST_SHARE * len(rows))
    return {"train": rows[:cut][:MOST_TRAINING_ROWS], "test": rows[cut:][:MOST_TEST_ROWS]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the tables")
    parser.add_argument("--clones", type=Path, help="download nothing: this holds Rdatasets, handson-ml2 and Datasets")
    parser.add_argument("--seed", type=int, default=0, help="of the splits")
    args = parser.parse_args()
    try:
        tables = {name: read(source, args.clones) for name, source in SOURCES.items()}
        args.folder.mkdir(parents=True)
    except OSError as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    for name, rows in tables.items():
        for part, chosen in split(rows, args.seed).items():
            with (args.folder / f"{name}-{part}.csv").open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
                writer.writeheader()
                writer.writerows(chosen)
    listing = {name: {"task": source.task, "target": source.target} for name, source in SOURCES.items()}
    (args.folder / "tables.json").write_text(json.dumps(listing, indent=1) + "\n")


if __name__ == "__main__":
    main()
