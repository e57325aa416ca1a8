# Secrets and names that nobody can guess.

# random_hex: 128 bits.
random_hex() {
	printf '%08x' "$SRANDOM" "$SRANDOM" "$SRANDOM" "$SRANDOM"
}
