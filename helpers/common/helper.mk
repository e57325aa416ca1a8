common_PACKAGES := libseccomp
