"""One typed function for each rule. Its arguments are the files, settings and wildcards that its rule names."""
