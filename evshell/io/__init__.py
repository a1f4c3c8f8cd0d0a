"""The one way in and out for text, tables and workbooks."""
