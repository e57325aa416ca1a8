broker_PACKAGES := jansson libcurl libseccomp
