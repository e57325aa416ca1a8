probe_PACKAGES := libseccomp
