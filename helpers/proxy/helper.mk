proxy_PACKAGES := libseccomp
