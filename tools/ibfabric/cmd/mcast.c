// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/fdb_read.h"
#include "live/live.h"
#include "model/names.h"
#include "model/place.h"
#include "out/dot.h"
#include "out/print.h"
#include "routing/fdb.h"
#include "routing/mtree.h"
#include "source/load.h"

enum { OPT_DOT = 256 };

#define ROOT_NOTE "The root is inferred, as the centre of the tree: tables do not record it."

static bool dot;

static const char *faults_str(unsigned int mask)
{
	const char *text = NULL;

	for_each_fault(fault, mask)
		text = strf("%s%s%s", text ?: "", text ? ", " : "", mtree_fault_name(fault));
	return text;
}

static struct json_object *json_fault_names(unsigned int mask)
{
	struct json_object *names = json_object_new_array();

	for_each_fault(fault, mask)
		json_object_array_add(names, json_object_new_string(mtree_fault_name(fault)));
	return names;
}

static void json_group(const struct mtree *tree)
{
	struct json_object *obj = json_object_new_object();

	jadd_u64(obj, "mlid", tree->mlid);
	jadd_u64(obj, "switches", tree->switches);
	jadd_u64(obj, "members", tree->members);
	jadd(obj, "root", json_node(tree->branches->node));
	jadd(obj, "faults", json_fault_names(tree->faults));
	jout_item(obj);
}

static bool list_groups(const struct fdbs *set)
{
	struct table *t = table_new("MLID", ">SWITCHES", ">MEMBERS", "ROOT (INFERRED)", "FAULTS",
				    NULL);
	unsigned int top = fdbs_mcast_top(set), groups = 0;
	bool fault = false;

	if (json_output)
		jout_list("groups");
	for (unsigned int mlid = MIN_MLID; mlid <= top; mlid++) {
		struct mtree tree = mtree_build(set, mlid);

		if (!tree.count)
			continue;
		groups++;
		fault |= tree.faults;
		if (json_output)
			json_group(&tree);
		else
			table_row(t, tree.faults ? RED : PLAIN, strf("0x%04x", mlid),
				  strf("%u", tree.switches), strf("%u", tree.members),
				  tree.branches->node->name, faults_str(tree.faults));
		free(tree.branches);
	}
	table_print(t);
	if (!groups && !json_output)
		puts("No multicast group is in the tables that were read.");
	return fault;
}

/* The port at which a branch enters its node. */
static const struct port *entry_port(const struct branch *b)
{
	return !b->via || !b->node ? NULL : b->via->num ? b->via->peer : b->via;
}

static const char *branch_str(const struct branch *b)
{
	switch (b->kind) {
	case BRANCH_DOWN:
		return strf("port is %s", state_name(b->via->state));
	case BRANCH_UNKNOWN:
		return "far end unknown";
	case BRANCH_LOOP:
		return strf("back to %s", port_str(entry_port(b)));
	case BRANCH_MEMBER:
		return strf("%s, member",
			    b->via->num ? port_str(entry_port(b)) : "the switch itself");
	default:
		return strf("%s%s", b->via ? port_str(entry_port(b)) : b->node->name,
			    b->unread ? ", not read" : "");
	}
}

static void print_tree(const struct mtree *tree)
{
	/* By depth: whether the line from that ancestor's parent goes on below. */
	bool *goes_on = xcalloc(tree->switches + 1, sizeof(*goes_on));

	printf("%s: %s, %s\n", colour_str(BOLD, strf("Group 0x%04x", tree->mlid)),
	       count_str(tree->switches, "switch"), count_str(tree->members, "member"));
	for_each_branch(b, tree) {
		const char *text = branch_str(b);

		goes_on[b->depth] = !b->last;
		for (unsigned int depth = 1; depth < b->depth; depth++)
			fputs(goes_on[depth] ? "|  " : "   ", stdout);
		if (b->via)
			printf("%s- [%u] ", b->last ? "`" : "|", b->via->num);
		puts(b->faults ? colour_str(RED, strf("%s (%s)", text, faults_str(b->faults))) :
				 text);
	}
	puts(ROOT_NOTE);
	for_each_branch(b, tree)
		for_each_fault(fault, b->faults)
			printf("Fault: %s\n", mtree_fault_str(b, fault));
	free(goes_on);
}

static struct json_object *json_branch(const struct branch *b)
{
	static const char * const kinds[] = { "switch", "member", "loop", "down", "unknown" };
	struct json_object *obj = json_object_new_object();

	jadd_str(obj, "kind", kinds[b->kind]);
	jadd(obj, "parent_port", b->via ? json_object_new_int(b->via->num) : NULL);
	jadd(obj, "node", json_node(b->node));
	jadd(obj, "port", entry_port(b) ? json_object_new_int(entry_port(b)->num) : NULL);
	jadd(obj, "faults", json_fault_names(b->faults));
	if (b->kind == BRANCH_SWITCH)
		jadd_bool(obj, "read", !b->unread);
	return obj;
}

static void json_tree(const struct mtree *tree)
{
	/* By depth: the list that a branch there joins. */
	struct json_object **lists = xcalloc(tree->switches + 1, sizeof(*lists));

	jout_member("mlid", json_object_new_int(tree->mlid));
	jout_member("switches", json_object_new_int(tree->switches));
	jout_member("members", json_object_new_int(tree->members));
	jout_member("root_inferred", json_object_new_boolean(true));
	lists[0] = json_object_new_array();
	for_each_branch(b, tree) {
		struct json_object *obj = json_branch(b);

		json_object_array_add(lists[b->depth], obj);
		if (b->kind == BRANCH_SWITCH) {
			lists[b->depth + 1] = json_object_new_array();
			jadd(obj, "children", lists[b->depth + 1]);
		}
	}
	jout_member("roots", lists[0]);
	free(lists);

	jout_list("faults");
	for_each_branch(b, tree) {
		for_each_fault(fault, b->faults) {
			struct json_object *obj = json_object_new_object();

			jadd_str(obj, "kind", mtree_fault_name(fault));
			jadd(obj, "at", json_port(mtree_fault_port(b, fault)));
			jadd_str(obj, "text", mtree_fault_str(b, fault));
			jout_item(obj);
		}
	}
}

static const char *dot_id(const struct branch *b)
{
	if (b->kind == BRANCH_SWITCH || b->kind == BRANCH_LOOP)
		return guid_str(b->node->guid);
	return strf(GUID_FMT ":%u", b->via->node->guid, b->via->num);
}

static void dot_tree(const struct mtree *tree, bool complete)
{
	printf("digraph multicast {\n\trankdir=LR; labelloc=t;\n");
	printf("\tlabel=\"Group 0x%04x%s\\n%s\";\n", tree->mlid, complete ? "" : " (incomplete)",
	       ROOT_NOTE);
	for_each_branch(b, tree) {
		bool is_switch = b->kind == BRANCH_SWITCH;
		const char *label = branch_str(b);

		if (is_switch && !b->unread)
			label = b->node->name;
		else if (b->kind == BRANCH_MEMBER && b->via->num)
			label = end_port_str(entry_port(b));
		if (b->kind != BRANCH_LOOP)
			printf("\t\"%s\" [label=\"%s\", shape=%s%s%s];\n",
			       dot_id(b), dot_str(label),
			       is_switch ? "box" : b->node ? "ellipse" : "plaintext",
			       b->via ? "" : ", peripheries=2",
			       b->faults & BIT(MTREE_PIECES) ? ", color=red" : "");
		if (!b->via)
			continue;
		printf("\t\"" GUID_FMT "\" -> \"%s\" [label=\"%u%s%s\"%s];\n", b->via->node->guid,
		       dot_id(b), b->via->num, b->faults ? ": " : "", faults_str(b->faults) ?: "",
		       b->faults ? ", color=red, fontcolor=red" : "");
	}
	puts("}");
}

static bool show_group(const struct fdbs *set, u16 mlid, bool complete)
{
	struct mtree tree = mtree_build(set, mlid);

	if (json_output)
		json_tree(&tree);
	else if (dot)
		dot_tree(&tree, complete);
	else if (tree.count)
		print_tree(&tree);
	if (!tree.count)
		warning("no switch%s forwards MLID 0x%04x; 'ibfabric mcast' lists the groups",
			complete ? "" : " that answered", mlid);
	free(tree.branches);
	return tree.faults || (!tree.count && complete);
}

/* ibroute and OpenSM print MLIDs in hexadecimal, which people copy with or without the 0x. */
static u16 parse_mlid(const char *text)
{
	u64 mlid = 0;

	if (!parse_number(text, MAX_MLID, &mlid) && strlen(text) == 4)
		parse_number(strf("0x%s", text), MAX_MLID, &mlid);
	if (mlid < MIN_MLID || mlid > MAX_MLID)
		die("'%s' is not a multicast LID, 0x%x to 0x%x", clean_str(text),
		    MIN_MLID, MAX_MLID);
	return mlid;
}

static int run(int argc, char **argv)
{
	u16 mlid = argc ? parse_mlid(argv[0]) : 0;
	struct fabric *f;
	struct fdbs *set;
	struct live live;
	bool fault = false;
	int status;

	if (dot && (!mlid || json_output))
		die("--dot draws one group: give its MLID, and no --json");
	f = fabric_load_one(LOAD_ROUTES);
	set = fdbs_new(f);
	if (live_open(&live, f)) {
		fdb_read_info(&live, set->fdb, set->count);
		fdb_read_multicast(&live, set->fdb, set->count, mlid ?: MIN_MLID, mlid ?: MAX_MLID);
		fdb_confirm_inactive(&live, set->fdb, set->count);
		fault = mlid ? show_group(set, mlid, !live.failures) : list_groups(set);
	}
	status = live_finish(&live, fault, dot ? stderr : stdout);
	fdbs_free(set);
	fabrics_free(f);
	return status;
}

static void option(int val, const char *arg)
{
	if (val == OPT_DOT)
		dot = true;
	else
		live_option(val, arg);
}

const struct command cmd_mcast = {
	.name = "mcast",
	.args = "[--dot] [MLID]",
	.summary = "multicast groups and their spanning trees",
	.help = "Lists the groups that are in the switches' tables. With an MLID, shows that\n"
		"group's tree and its faults: a loop, a tree in pieces, a branch set in one\n"
		"direction only, a branch into a port that is down.\n"
		"\n" LIVE_HELP "\n"
		"Options:\n"
		"      --dot          draw the tree, for Graphviz\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  ibfabric mcast\n"
		"  ibfabric mcast 0xc000 --dot | dot -Tsvg >tree.svg\n",
	.options = (const struct option[]) {
		{ "dot", no_argument, NULL, OPT_DOT },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.max_args = 1,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run,
};
