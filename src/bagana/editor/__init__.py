"""The editor: a page on this machine, its server, and the work that it keeps."""
