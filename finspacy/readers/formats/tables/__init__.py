"""Tables with one document a row: CSV, TSV and workbooks."""
