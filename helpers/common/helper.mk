common_PACKAGES := libseccomp libutf8proc

# glibc keeps b64_ntop, its base64 encoder, in libresolv, which pkg-config does not know.
# With --as-needed, only the programs that call it depend on that library.
libraries += -lresolv
