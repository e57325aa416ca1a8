# Text as people's editors save it.

# Copies stdin as UTF-8, with plain line ends and no byte order mark. 8-bit text and binary data pass unchanged.
text_decode() {
	have dos2unix || die 'dos2unix is not installed' 'install it: aibox setup packages'
	LC_ALL=C.UTF-8 dos2unix --force
}
