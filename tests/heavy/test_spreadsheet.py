"""The CSV as LibreOffice Calc reads it, with formulas and number guessing turned on."""

import subprocess
from xml.etree import ElementTree

from harness import AuditTest, Site, environment

OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ENGLISH, GERMAN = 1033, 1031
NAMES = [
    "Größe é 计算",
    'a,"b";c',
    "=1+1",
    "+1+1",
    "-1+1",
    "@SUM(1)",
    " =1+1",
    "a;=1+1;",
    "a,=1+1,",
]


def cells(row):
    found = []
    for cell in row:
        found += [cell] * int(cell.get(f"{TABLE}number-columns-repeated", 1))
    return found


def text(cell):
    return "".join(cell.itertext()).strip()


class Spreadsheet(AuditTest):
    @classmethod
    def setUpClass(cls):
        cls.site = Site()
        for number, name in enumerate(NAMES):
            job = cls.site.job(id=67_000_000 + number, job_name=name)
            job.step(10, end=job.end + 600, rss=123_456_789_012)

    def load(self, path, delimiter, language):
        # Delimiter, quote, UTF-8, first line, column types, language; then: quoted fields are not
        # forced to text, special numbers are detected, spaces are trimmed and formulas are run.
        options = f"{ord(delimiter)},34,76,1,,{language},false,true,false,false,true,0,true"
        subprocess.run(
            ["soffice", "--headless", f"--infilter=CSV:{options}", "--convert-to", "fods", path],
            cwd=self.tmp,
            env=environment(LANG="de_DE.UTF-8" if language == GERMAN else "en_US.UTF-8"),
            check=True,
            capture_output=True,
            timeout=300,
        )
        sheet = ElementTree.parse(path.with_suffix(".fods"))
        formulas = sheet.findall(f".//*[@{TABLE}formula]")
        return [cells(row) for row in sheet.iter(f"{TABLE}table-row")], formulas

    def check(self, delimiter, language, *args):
        self.assert_status(self.site.audit("-o", path := self.tmp / "report.csv", *args), 1)
        (header, *lines), formulas = self.load(path, delimiter, language)
        self.assertEqual(formulas, [])
        self.assertEqual(text(header[0]), "cluster")
        for number, (name, line) in enumerate(zip(NAMES, lines, strict=True)):
            row = dict(zip(map(text, header), line))
            self.assertEqual(row["job_id"].get(f"{OFFICE}value"), str(67_000_000 + number))
            self.assertEqual(text(row["step"]), "10")
            self.assertEqual(row["max_rss_bytes"].get(f"{OFFICE}value"), "123456789012")
            self.assertEqual(row["step_end"].get(f"{OFFICE}date-value"), "2023-11-14T12:20:00")
            self.assertEqual(text(row["job_name"]).replace("'", "").strip(), name.strip())

    def test_english(self):
        self.check(",", ENGLISH)

    def test_german(self):
        self.check(";", GERMAN, "--excel", "--delimiter", ";")

    def test_no_formula_runs_when_the_delimiter_is_mistaken(self):
        self.assert_status(self.site.audit("-o", path := self.tmp / "report.csv"), 1)
        self.assertEqual(self.load(path, ";", GERMAN)[1], [])

    def test_these_settings_would_run_a_formula(self):
        (path := self.tmp / "control.csv").write_text('"=1+1"\n')
        self.assertEqual(len(self.load(path, ",", ENGLISH)[1]), 1)
