"""The consultation in a browser: one `Site`, run by a server or by Pyodide."""
