// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/schema.h"
#include "store/store.h"

#define WRITER_PATIENCE_MS	60000
#define READER_PATIENCE_MS	10000
#define RETRY_MS		10

/* From SQLite's file format. */
#define WAL_HEADER_SIZE		32
#define SHM_IN_USE_BYTE		128

const char *store_path = STORE_DEFAULT_PATH;
bool store_named;

static sqlite3 *db;
static bool is_open, writing;
static char *trouble;

static void fail(const char *text)
{
	if (!trouble)
		trouble = xasprintf("%s %s", clean_str(store_path), text);
	if (writing)
		die("%s", trouble);
}

void store_damaged(const char *what)
{
	fail(strf("is damaged (%s). It is left as it is: restore it, or move it away", what));
}

static bool succeeded(int result)
{
	int cause = result & 0xff;

	if (cause == SQLITE_OK || cause == SQLITE_ROW || cause == SQLITE_DONE)
		return true;
	/* Our statements are right, so a plain error means that a table is not. */
	if (cause == SQLITE_CORRUPT || cause == SQLITE_NOTADB || cause == SQLITE_ERROR)
		store_damaged(clean_str(sqlite3_errmsg(db)));
	else if ((cause == SQLITE_CANTOPEN || cause == SQLITE_IOERR) && sqlite3_system_errno(db))
		fail(strf("cannot be %s: %s", writing ? "written" : "read",
			  strerror(sqlite3_system_errno(db))));
	else if (cause == SQLITE_IOERR && writing)
		fail("cannot be written: is the disk full, or failing?");
	else
		fail(strf("cannot be %s: %s", writing ? "written" : "read",
			  sqlite3_errstr(result)));
	return false;
}

bool store_is_open(void)
{
	return is_open;
}

bool store_usable(void)
{
	return db && !trouble;
}

const char *store_trouble(void)
{
	return trouble;
}

sqlite3_stmt *store_prepare(const char *sql, const u64 *numbers, size_t count)
{
	sqlite3_stmt *q;

	if (!store_usable())
		return NULL;
	for (q = sqlite3_next_stmt(db, NULL); q && strcmp(sqlite3_sql(q), sql);)
		q = sqlite3_next_stmt(db, q);
	if (!q && !succeeded(sqlite3_prepare_v2(db, sql, -1, &q, NULL)))
		return NULL;
	sqlite3_reset(q);
	for (size_t i = 0; i < count; i++)
		succeeded(sqlite3_bind_int64(q, i + 1, numbers[i]));
	return q;
}

void store_bind_text(sqlite3_stmt *q, int parameter, const char *text)
{
	if (q)
		succeeded(sqlite3_bind_text(q, parameter, text, -1, SQLITE_STATIC));
}

void store_bind_blob(sqlite3_stmt *q, int parameter, const void *data, size_t size)
{
	if (q)
		succeeded(sqlite3_bind_blob64(q, parameter, data ?: "", size, SQLITE_STATIC));
}

bool store_row(sqlite3_stmt *q)
{
	int result = store_usable() ? sqlite3_step(q) : SQLITE_DONE;

	return succeeded(result) && result == SQLITE_ROW;
}

u64 store_number(sqlite3_stmt *q)
{
	u64 value;

	if (!store_row(q))
		return 0;
	value = store_u64(q, 0);
	while (store_row(q))
		;
	return value;
}

static void execute(const char *sql)
{
	succeeded(sqlite3_exec(db, sql, NULL, NULL, NULL));
}

static void disconnect(void)
{
	for (sqlite3_stmt *q; db && (q = sqlite3_next_stmt(db, NULL));)
		sqlite3_finalize(q);
	sqlite3_close(db);
	db = NULL;
}

static void connect_to(const char *parameters, int flags, int patience_ms)
{
	sqlite3_str *uri = sqlite3_str_new(NULL);
	char *text;

	sqlite3_str_appendall(uri, *store_path == '/' ? "file://" : "file:./");
	for (const unsigned char *c = (const void *)store_path; *c; c++)
		sqlite3_str_appendf(uri, *c == '/' ? "%c" : "%%%02x", *c);
	sqlite3_str_appendall(uri, parameters);
	text = must(sqlite3_str_finish(uri));
	if (succeeded(sqlite3_open_v2(text, &db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
				      NULL))) {
		sqlite3_busy_timeout(db, patience_ms);
		/* The service cannot write to /tmp. */
		execute("PRAGMA temp_store = MEMORY");
	}
	sqlite3_free(text);
}

/* Rows are added at the end. So readers and writers agree on whether that can be done. */
static void check_ends(void)
{
	sqlite3_stmt *q = store_query("SELECT t.name, k.name FROM sqlite_master t, "
				      "pragma_table_info(t.name) k "
				      "WHERE t.type = 'table' AND cid = 0");

	while (store_row(q)) {
		/* Only the key: a row may have megabytes. */
		char *sql = must(sqlite3_mprintf("SELECT 1 FROM \"%w\" NOT INDEXED "
						 "ORDER BY \"%w\" DESC LIMIT 1",
						 store_text(q, 0), store_text(q, 1)));

		execute(sql);
		sqlite3_free(sql);
	}
}

/* 0 for one that has no tables yet. */
static u64 check_version(void)
{
	u64 id = store_do("PRAGMA application_id"), version = store_do("PRAGMA user_version");

	if (!id && !version && !store_do("SELECT count(*) FROM sqlite_master"))
		return 0;
	if (id != SCHEMA_APPLICATION_ID || !version)
		fail("is not a history of ibfabric. It is left as it is");
	else if (version > SCHEMA_VERSION)
		fail(strf("has version %" PRIu64 ", and this ibfabric knows only %u: upgrade it",
			  version, SCHEMA_VERSION));
	return version;
}

/* Readers that may not write cannot help a writer that is just setting up the log's index. */
static void begin_reading(void)
{
	int result;

	for (int waited = 0; waited < READER_PATIENCE_MS; waited += RETRY_MS) {
		result = sqlite3_exec(db, "SAVEPOINT reading; PRAGMA schema_version", NULL, NULL,
				      NULL);
		if ((result & 0xff) != SQLITE_READONLY)
			break;
		poll(NULL, 0, RETRY_MS);
	}
	succeeded(result);
}

static const char *beside_str(const char *suffix)
{
	return strf("%s%s", short_lived(realpath(store_path, NULL)) ?: store_path, suffix);
}

/* SQLite takes an empty file for a new one. But a new one gets its header before its log. */
static void refuse_if_emptied(void)
{
	struct stat st;

	if (!access(beside_str("-shm"), F_OK) && !stat(store_path, &st) && !st.st_size)
		store_damaged("it has been emptied");
}

/*
 * A copy has no log, and a reader must create none. Nor does a bare header count,
 * which a writer left as it died: on that, SQLite would retry until it gave up.
 */
static bool has_log(void)
{
	struct flock in_use = { .l_type = F_WRLCK, .l_start = SHM_IN_USE_BYTE, .l_len = 1 };
	int shm = open(beside_str("-shm"), O_RDONLY | O_CLOEXEC);
	struct stat st;
	bool has;

	if (shm < 0)
		return errno != ENOENT;
	has = !stat(beside_str("-wal"), &st) &&
	      (st.st_size != WAL_HEADER_SIZE || fcntl(shm, F_GETLK, &in_use) ||
	       in_use.l_type != F_UNLCK);
	close(shm);
	return has;
}

bool store_read(void)
{
	is_open = true;
	if (access(store_path, F_OK) && errno == ENOENT)
		return false;
	refuse_if_emptied();
	if (!trouble)
		connect_to(has_log() ? "?readonly_shm=1" : "?immutable=1", SQLITE_OPEN_READONLY,
			   READER_PATIENCE_MS);
	if (!trouble)
		begin_reading();
	if (check_version())
		check_ends();
	else
		disconnect();
	return store_usable();
}

/*
 * The file is for all to read, and belongs to the owner of its directory, even
 * if root comes before the service. SQLite gives the log the same mode and owner.
 */
static void create(void)
{
	char *copy = xstrdup(store_path), *directory = dirname(copy);
	mode_t mask = umask(022);
	struct stat st;
	int fd;

	if (!store_named)
		mkdir(directory, 0755);
	if (!geteuid() && !stat(directory, &st)) {
		setfsgid(st.st_gid);
		setfsuid(st.st_uid);
	}
	fd = open(store_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0 && errno != EEXIST)
		fail(strf("cannot be created: %m%s", errno == EACCES ? "; try sudo" : ""));
	if (fd >= 0)
		close(fd);
	setfsuid(geteuid());
	setfsgid(getegid());
	umask(mask);
	free(copy);
}

/* Two first writers meet here, and SQLite lets neither wait for the other. */
static void use_log(void)
{
	int result, keep = 1;

	for (int waited = 0; waited < WRITER_PATIENCE_MS; waited += RETRY_MS) {
		result = sqlite3_exec(db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
		if (result != SQLITE_BUSY)
			break;
		poll(NULL, 0, RETRY_MS);
	}
	succeeded(result);
	/* The log's files stay, emptied, for readers that could not create them. */
	sqlite3_file_control(db, NULL, SQLITE_FCNTL_PERSIST_WAL, &keep);
	execute("PRAGMA journal_size_limit = 0; PRAGMA secure_delete = OFF");
}

void store_write(void)
{
	bool is_new;

	is_open = true;
	writing = true;
	if (access(store_path, F_OK))
		create();
	else
		refuse_if_emptied();
	if (access(store_path, W_OK))
		fail(strf("cannot be written: %m%s", errno == EACCES ? "; try sudo" : ""));
	connect_to("", SQLITE_OPEN_READWRITE, WRITER_PATIENCE_MS);
	execute("BEGIN");
	is_new = !check_version();
	check_ends();
	execute(is_new ? "COMMIT; PRAGMA auto_vacuum = INCREMENTAL" : "COMMIT");
	use_log();
	execute("BEGIN IMMEDIATE");
	for (u64 version = check_version(); version < SCHEMA_VERSION; version++)
		execute(strf("%s PRAGMA user_version = %" PRIu64, schema_steps[version],
			     version + 1));
}

void store_close(void)
{
	for (sqlite3_stmt *q = NULL; db && (q = sqlite3_next_stmt(db, q));)
		sqlite3_reset(q);
	if (writing)
		execute("COMMIT");
	disconnect();
	free(trouble);
	trouble = NULL;
	is_open = false;
	writing = false;
}
