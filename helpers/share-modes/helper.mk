PROGRAMS += build/bin/aibox-share-modes.so

build/bin/aibox-share-modes.so: helpers/share-modes/preload.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(HARDENING) $(CFLAGS) -fPIC -shared $(LINK_HARDENING) $(LDFLAGS) -o $@.new $<
	mv -f $@.new $@
