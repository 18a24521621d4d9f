"""One function for each rule. They read inputs, call the science and write results."""
