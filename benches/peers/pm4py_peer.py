"""Reads log.xes and log.csv in a folder with pm4py, prints the counts, and writes log.xlsx."""
import json
import sys
from pathlib import Path

import pandas  # type: ignore[import-untyped]
import pm4py  # type: ignore[import-untyped]


def main(folder: Path) -> None:
    xes = pm4py.read_xes(str(folder / "log.xes"))
    table = pandas.read_csv(folder / "log.csv")
    for column in ("enable_time", "start_time", "end_time"):
        table[column] = pandas.to_datetime(table[column]).dt.tz_localize(None)
    table.to_excel(folder / "log.xlsx", index=False, startrow=2)
    log = pm4py.format_dataframe(table, case_id="case_id", activity_key="activity", timestamp_key="end_time")
    print(json.dumps({"cases": xes["case:concept:name"].nunique(), "xes_events": len(xes), "csv_events": len(log)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
