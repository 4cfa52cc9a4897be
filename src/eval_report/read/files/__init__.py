"""What all readers share: decoding a file, checking a value's type, and forming IDs."""
