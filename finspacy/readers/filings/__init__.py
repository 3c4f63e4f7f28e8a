"""What TDnet, EDINET and SEC filings state about themselves: company, date, kind and figures."""
