# SPDX-License-Identifier: GPL-2.0
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
PKG_CONFIG ?= pkg-config
# Where the objects and the program go.
O ?= .

CFLAGS ?= -O2 -g
LIBS := libmnl smartcols json-c sqlite3 libibmad libibumad
PACKAGE_VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../../dkms.conf)

ALL_CPPFLAGS := -D_GNU_SOURCE -iquote . -I../../include/uapi \
	$(shell $(PKG_CONFIG) --cflags $(LIBS)) \
	-DVERSION='"$(PACKAGE_VERSION)"' $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes $(CFLAGS)
# libcsv has no file for pkg-config.
ALL_LDLIBS := $(shell $(PKG_CONFIG) --libs $(LIBS)) -lcsv -lm $(LDLIBS)

OBJS := $(patsubst %.c,$(O)/%.o,$(wildcard *.c */*.c))

.PHONY: all install uninstall clean
all: $(O)/ibfabric

$(O)/ibfabric: $(OBJS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(O)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The assembler embeds these, so the compiler does not list them.
$(O)/out/page.o: $(wildcard page/*)

install: all
	install -D -m 755 $(O)/ibfabric $(DESTDIR)$(BINDIR)/ibfabric
	install -D -m 644 ibfabric.1 $(DESTDIR)$(MANDIR)/man1/ibfabric.1
	install -D -m 644 ibfabric.bash $(DESTDIR)$(COMPLETIONDIR)/ibfabric

uninstall:
	rm -f $(DESTDIR)$(BINDIR)/ibfabric $(DESTDIR)$(MANDIR)/man1/ibfabric.1 \
		$(DESTDIR)$(COMPLETIONDIR)/ibfabric

clean:
	rm -f $(O)/ibfabric $(O)/*.[od] $(O)/*/*.[od]

-include $(OBJS:.o=.d)
