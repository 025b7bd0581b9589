"""One function per command, tying the layers together."""
