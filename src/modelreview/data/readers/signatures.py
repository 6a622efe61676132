"""Formats that are known by their first bytes: those of the statistical packages, and those that are not read."""

import re

from modelreview.data.readers.files import File

START_BYTES = 16_384  # an ARFF file may open with a long comment

# By the end of the name of pyreadstat's function.
_STATISTICAL = {
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]@\(#\)",
}
_FROM_R = "In R, load it and run write.csv(table, 'table.csv', row.names = FALSE)"
_UNPACK = "Unpack it, and name the table"
# The format's name, its first bytes, and the way out.
_NOT_READ = (
    ("R data", rb"RD[XAB][23]\n|[XB]\n\x00\x00\x00[\x02\x03]|A\n[23]\n\d+\n", _FROM_R),
    (
        "ARFF, Weka's format",
        rb"(?i)(\xef\xbb\xbf)?\s*(%[^\n]*\n\s*)*@relation\s",
        "Convert it with: java weka.core.converters.CSVSaver -i table.arff -o table.csv, or scipy.io.arff.loadarff",
    ),
    ("a Python pickle", rb"\x80[\x02-\x05]", "If you trust it, load it with pandas.read_pickle and call to_parquet"),
    ("Arrow or Feather", rb"ARROW1\x00|FEA1\x00", "Convert it with polars.read_ipc(path).write_parquet(...)"),
    ("Avro", rb"Obj\x01", "Convert it with polars.read_avro(path).write_parquet(...)"),
    ("ORC", rb"ORC[\x00-\x08\x0b\x0c\x0e-\x1f]", "Convert it with pandas.read_orc(path).to_parquet(...)"),
    ("HDF5", rb"\x89HDF\r\n", "Convert it with pandas.read_hdf(path).to_parquet(...)"),
    ("a NumPy array", rb"\x93NUMPY", "Convert it with pandas.DataFrame(numpy.load(path)).to_csv(...)"),
    ("MATLAB data", rb"MATLAB \d\.\d MAT-file", "In MATLAB, save the table with writetable"),
    ("a SQLite database", rb"SQLite format 3\x00", "Query it with data.sql, at the address sqlite:///PATH"),
    ("a DuckDB database", rb"(?s).{8}DUCK[\x00-\x7f]\x00", "Export the table with COPY ... TO 'table.parquet'"),
    ("an Access database", rb"\x00\x01\x00\x00Standard (Jet|ACE)", "In Access, export the table to Excel or text"),
    ("a PDF", rb"%PDF-", "Ask for the table as CSV or a workbook"),
    (
        "a web page or XML",
        rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b",
        "If it holds a table, open it in a spreadsheet and save it as CSV; if it was a download, check that it worked",
    ),
    ("packed with xz, bzip2 or Zstandard", rb"\xfd7zXZ\x00|BZh\d1AY&SY|\x28\xb5\x2f\xfd", _UNPACK),
    ("a 7-Zip, RAR or tar archive", rb"(?s)7z\xbc\xaf|Rar!\x1a|.{257}ustar[\x00 ][0 ][0\x00]", _UNPACK),
)


def statistical_format(start: bytes, suffix: str) -> str | None:
    if suffix == ".por" and b"SPSS PORT FILE" in start:
        return "por"
    return next((kind for kind, mark in _STATISTICAL.items() if re.match(mark, start)), None)


def refuse_other_formats(file: File, start: bytes) -> None:
    for name, mark, way_out in _NOT_READ:
        if re.match(mark, start):
            if file.suffix in (".rds", ".rda", ".rdata"):  # R may pack its files with xz
                name, way_out = "R data", _FROM_R
            raise file.request.error(f"{file.name} is {name}, which is not read here. {way_out}.")
