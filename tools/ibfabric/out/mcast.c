// SPDX-License-Identifier: GPL-2.0
#include "model/names.h"
#include "model/panel.h"
#include "model/place.h"
#include "out/common.h"
#include "out/dot.h"
#include "out/mcast.h"
#include "out/print.h"
#include "out/table.h"

#define ROOT_NOTE "The root is inferred, as the centre of the tree: tables do not record it."

static const char *faults_str(unsigned int mask)
{
	const char *text = NULL;

	for_each_fault(fault, mask)
		text = strf("%s%s%s", text ?: "", text ? ", " : "", mtree_fault_name(fault));
	return text;
}

static void print_fault_names(const char *column, unsigned int mask)
{
	open_array("faults");
	for_each_fault(fault, mask)
		print_str(NULL, NULL, mtree_fault_name(fault));
	close_array();
	print_cell(column, faults_str(mask));
}

static void print_size(const struct mtree *tree)
{
	print_number("mlid", "MLID", tree->mlid, "0x%04x", tree->mlid);
	print_u64("switches", "SWITCHES", tree->switches);
	print_u64("members", "MEMBERS", tree->members);
}

bool print_groups(const struct fdbs *set)
{
	unsigned int top = fdbs_mcast_top(set), groups = 0;
	bool fault = false;

	open_list("groups");
	table_begin("MLID", ">SWITCHES", ">MEMBERS", "ROOT (INFERRED)", "FAULTS", NULL);
	for (unsigned int mlid = MIN_MLID; mlid <= top; mlid++) {
		struct mtree tree = mtree_build(set, mlid);

		if (!tree.count)
			continue;
		groups++;
		fault |= tree.faults;
		row_begin();
		print_size(&tree);
		print_node("root", "ROOT (INFERRED)", tree.branches->node);
		print_fault_names("FAULTS", tree.faults);
		row_end(tree.faults ? RED : PLAIN);
		free(tree.branches);
	}
	table_print();
	close_list();
	if (!groups)
		print_text("No multicast group is in the tables that were read.\n");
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

/* @goes_on, by depth: whether the line from that ancestor's parent goes on below. */
static void print_branch(const struct branch *b, bool *goes_on)
{
	const struct port *entry = entry_port(b);
	const char *text = branch_str(b);

	goes_on[b->depth] = !b->last;
	for (unsigned int depth = 1; depth < b->depth; depth++)
		print_text("%s", goes_on[depth] ? "|  " : "   ");
	if (b->via)
		print_text("%s- [%u%s] ", b->last ? "`" : "|", b->via->num,
			   panel_suffix_str(b->via));
	if (b->faults)
		text = colour_str(RED, strf("%s (%s)", text, faults_str(b->faults)));
	print_text("%s\n", text);
	print_str("kind", NULL, branch_kind_name(b->kind));
	print_known("parent_port", NULL, b->via, b->via ? b->via->num : 0);
	print_panel_label("parent_panel", b->via);
	print_node("node", NULL, b->node);
	print_known("port", NULL, entry, entry ? entry->num : 0);
	print_panel_label("panel", entry);
	print_fault_names(NULL, b->faults);
	if (b->kind == BRANCH_SWITCH)
		print_bool("read", !b->unread);
}

static void close_switches(unsigned int *open, unsigned int depth)
{
	for (; *open > depth; --*open) {
		close_array();
		close_object();
	}
}

static void print_branches(const struct mtree *tree)
{
	bool *goes_on = xcalloc(tree->switches + 1, sizeof(*goes_on));
	unsigned int open = 0;

	open_array("roots");
	for_each_branch(b, tree) {
		close_switches(&open, b->depth);
		open_object(NULL);
		print_branch(b, goes_on);
		if (b->kind == BRANCH_SWITCH) {
			open_array("children");
			open++;
		} else {
			close_object();
		}
	}
	close_switches(&open, 0);
	close_array();
	free(goes_on);
}

void print_mtree(const struct mtree *tree)
{
	print_size(tree);
	print_text("%s: %s, %s\n", colour_str(BOLD, strf("Group 0x%04x", tree->mlid)),
		   count_str(tree->switches, "switch"), count_str(tree->members, "member"));
	print_bool("root_inferred", true);
	print_branches(tree);
	print_text("%s\n", ROOT_NOTE);

	open_list("faults");
	for_each_branch(b, tree) {
		for_each_fault(fault, b->faults) {
			open_object(NULL);
			print_str("kind", NULL, mtree_fault_name(fault));
			print_port("at", NULL, mtree_fault_port(b, fault));
			print_str("text", NULL, mtree_fault_str(b, fault));
			print_text("Fault: %s\n", mtree_fault_str(b, fault));
			close_object();
		}
	}
	close_list();
}

static const char *dot_id(const struct branch *b)
{
	if (b->kind == BRANCH_SWITCH || b->kind == BRANCH_LOOP)
		return guid_str(b->node->guid);
	return strf(GUID_FMT ":%u", b->via->node->guid, b->via->num);
}

void print_mtree_dot(const struct mtree *tree, bool complete)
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
		printf("\t\"" GUID_FMT "\" -> \"%s\" [label=\"%u%s%s%s\"%s];\n",
		       b->via->node->guid, dot_id(b), b->via->num, panel_suffix_str(b->via),
		       b->faults ? ": " : "", faults_str(b->faults) ?: "",
		       b->faults ? ", color=red, fontcolor=red" : "");
	}
	puts("}");
}
