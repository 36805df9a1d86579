"""The local web page: it keeps projects, calls the API and shows the result."""
