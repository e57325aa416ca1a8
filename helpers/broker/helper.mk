broker_PACKAGES := libcurl libseccomp
