broker_PACKAGES := libcurl libseccomp

# These fuzzers hold our JSON scanner against a library's parser.
build/fuzz/broker/json build/fuzz/broker/body: broker_PACKAGES += jansson
