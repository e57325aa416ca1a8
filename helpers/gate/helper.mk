gate_PACKAGES := libseccomp
