/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "symbol/dwarf_rule.h"

#ifdef HAVE_DW

#include <stdlib.h>

/* `loads` is 1 for an expression that gives a place, and 0 for one that gives a value. */
static bool simplify(const Dwarf_Op *ops, size_t count, int loads, struct unwind_step *step)
{
	uint64_t base = UINT64_MAX;
	uint64_t offset = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		const bool last = op + 1 == ops + count;

		if (op->atom == DW_OP_call_frame_cfa) {
			base = REGISTER_CFA;
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg0 + REGISTER_IP) {
			base = op->atom - DW_OP_breg0;
			offset = op->number;
		} else if ((op->atom == DW_OP_bregx || op->atom == DW_OP_regx) &&
			   op->number < REGISTER_COUNT) {
			base = op->number;
			offset = op->atom == DW_OP_bregx ? op->number2 : 0;
			loads -= op->atom == DW_OP_regx;
		} else if (op->atom == DW_OP_plus_uconst) {
			offset += op->number;
		} else if (last && (op->atom == DW_OP_deref || op->atom == DW_OP_stack_value)) {
			loads += op->atom == DW_OP_deref ? 1 : -1;
		} else {
			return false;
		}
	}
	if (base == UINT64_MAX || loads < 0 || loads > 1 || (int64_t)offset != (int32_t)offset)
		return false;
	*step = (struct unwind_step){ loads ? RECOVER_MEMORY : RECOVER_SUM, (uint8_t)base,
				      (int32_t)offset };
	return true;
}

static bool read_frame(const struct libdw *dw, Dwarf_Frame *frame, struct unwind_rule *rule)
{
	Dwarf_Op room[3];
	Dwarf_Op *ops;
	size_t count;
	bool is_signal_frame;

	if (dw->dwarf_frame_info(frame, NULL, NULL, &is_signal_frame) != REGISTER_IP ||
	    dw->dwarf_frame_cfa(frame, &ops, &count) != 0 || !simplify(ops, count, 0, &rule->cfa))
		return false;
	rule->is_signal_frame = is_signal_frame;
	for (int i = 0; i < REGISTER_COUNT; i++) {
		if (dw->dwarf_frame_register(frame, i, room, &ops, &count) != 0 ||
		    (count && !simplify(ops, count, 1, &rule->registers[i]) && i == REGISTER_IP))
			return false;
	}
	return true;
}

struct unwind_rule dwarf_rule_at(const struct libdw *dw, Dwfl_Module *module, Dwarf_Addr address)
{
	struct unwind_rule rule = { 0 };
	Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias;
	Dwarf_CFI *table = dw->dwfl_module_eh_cfi(module, &bias);

	/* .debug_frame comes second, since all debug information is loaded with it. */
	if (!table || dw->dwarf_cfi_addrframe(table, address - bias, &frame) != 0) {
		table = dw->dwfl_module_dwarf_cfi(module, &bias);
		if (!table || dw->dwarf_cfi_addrframe(table, address - bias, &frame) != 0)
			return rule;
	}
	if (!read_frame(dw, frame, &rule))
		rule = (struct unwind_rule){ 0 };
	free(frame);
	return rule;
}

#endif
