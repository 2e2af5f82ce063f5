double rate(void) { return RATE; }
