terminal_PACKAGES := libseccomp
