"""Audits of sacct listings, in the forms in which people save and paste them."""

from __future__ import annotations

import gzip
import re

from harness import FIXTURES, AuditTest, Result, run_audit

LISTINGS = FIXTURES / "listings"
PARSABLE = (LISTINGS / "parsable.txt").read_text()
FIXED = (LISTINGS / "fixed-width.txt").read_text()
HEADER, *ROWS = PARSABLE.splitlines(keepends=True)
FAULTS = [("5120040", "10"), ("5120042", "0")]


def audit_text(text: str | bytes, *options: str) -> Result:
    return run_audit("--sacct", "-", *options, feed=text)


def with_columns(*names: str) -> str:
    """The listing as sacct gives it for these columns, without the name that holds a separator."""
    wanted = [HEADER.strip().split("|").index(name) for name in names]
    rows = (line.split("|") for line in PARSABLE.replace("a|b", "ab").splitlines())
    return "".join("|".join(row[i] for i in wanted) + "\n" for row in rows)


class Forms(AuditTest):
    def assert_faults(self, result: Result) -> None:
        self.assert_status(result, 1)
        self.assertEqual(sorted(result.column("job_id", "step")), FAULTS)

    def test_each_saved_form_gives_the_same_report(self) -> None:
        columns = ("job_id", "step", "severity", "findings", "step_start", "max_rss_bytes", "nodes")
        clean = audit_text(PARSABLE, "--all").column(*columns)
        for name in ("parsable.txt", "fixed-width.txt", "spreadsheet.csv"):
            with self.subTest(name):
                self.assert_faults(run_audit("--sacct", LISTINGS / name))
                everything = run_audit("--sacct", LISTINGS / name, "--all")
                self.assertEqual(everything.column(*columns), clean)

    def test_each_pasted_form_gives_the_same_faults(self) -> None:
        forms = {
            "Windows": "\ufeff" + FIXED.replace("\n", "\r\n"),
            "prompts": f"$ sacct -o User,JobID,State\n{FIXED}\n$ exit\n",
            "no trailing blanks": re.sub(" +\n", "\n", FIXED),
            "collapsed": re.sub(" +", " ", FIXED),
            "twice": PARSABLE + PARSABLE,
            "sorted": "".join(sorted([HEADER, *ROWS])),
            "reversed": HEADER + "".join(reversed(ROWS)),
            "compressed": gzip.compress(PARSABLE.encode()),
        }
        for name, text in forms.items():
            with self.subTest(name):
                self.assert_faults(audit_text(text))

    def test_listing_without_a_header_needs_its_columns_named(self) -> None:
        body = "".join(ROWS)
        fields = ("--sacct-fields", HEADER.strip().replace("|", ","))
        self.assert_status(audit_text(body), 2, "--sacct-fields")
        self.assert_faults(audit_text(body, *fields))
        self.assert_faults(
            audit_text(body.replace("|", "^|^"), *fields, "--sacct-delimiter", "^|^")
        )

    def test_lengths_alone_show_a_late_step(self) -> None:
        result = audit_text(with_columns("JobID", "Elapsed", "MaxRSS"))
        self.assert_faults(result)
        self.assertEqual(result.column("step_start"), ["", ""])

    def test_printed_command_asks_for_columns_that_are_read(self) -> None:
        command = run_audit("--print-sacct").stdout
        columns = re.search(r"--format=(\S+)", command)[1].split(",")
        self.assertLessEqual({"JobID", "End", "MaxRSS", "ConsumedEnergyRaw"}, set(columns))
        self.assert_status(audit_text("|".join(columns)), 2, "no step rows")


class Doubts(AuditTest):
    def test_summary_names_a_column_that_would_allow_more_checks(self) -> None:
        self.assert_status(audit_text(with_columns("JobID", "Start", "End")), 1, "MaxRSS")

    def test_job_lines_alone_are_nothing_to_audit(self) -> None:
        jobs = [row for row in ROWS if "." not in row.split("|")[0]]
        self.assert_status(audit_text(HEADER + "".join(jobs)), 2, "nothing to audit", "-X")

    def test_damaged_row_is_refused_with_its_line(self) -> None:
        result = audit_text(PARSABLE.replace("11204K", "#VALUE!", 1))
        self.assert_status(result, 2, "standard input:3:", "MaxRSS", "#VALUE!")
        self.assertEqual(result.stdout, "")

    def test_steps_without_their_job_lines_are_judged_alone(self) -> None:
        steps = [row for row in ROWS if "." in row.split("|")[0]]
        result = audit_text(HEADER + "".join(steps))
        self.assert_status(result, 1, "without a job line")
        self.assertEqual(result.column("job_id", "step"), FAULTS[:1])
