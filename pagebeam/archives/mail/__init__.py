"""Mail: mbox files, Maildirs, single messages and MHTML."""
