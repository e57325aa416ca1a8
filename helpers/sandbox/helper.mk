sandbox_PACKAGES := libseccomp
