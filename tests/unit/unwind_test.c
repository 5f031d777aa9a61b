// Unwinds this program's own stack, as the kernel would have copied it. So it also runs under an
// emulator, where there are no perf events.
#include "probe/registers.h"
#include "support.h"
#include "trace/unwind/unwind.h"

#include <link.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define PID 1
#define NOT_MERGED __attribute__((noinline, aligned(16)))

static struct {
	const uint8_t *top;
	uint8_t stack[32768];
	uint64_t registers[64];
	struct record record;
	uint64_t returns[3];
	size_t depth;
} taken;

// As hand-written or generated code has them: a frame pointer, and no unwind table. The first
// keeps its locals where the stack pointer cannot be told from its frame.
void call_without_table(void (*callee)(void));
void trap_without_frame(void);
void trap_with_table(void);
#if defined(__x86_64__)
#define FUNCTION(name, body)                                                                       \
	".globl " #name "\n.type " #name ",@function\n" #name ":\n" body "\n.size " #name          \
	",.-" #name "\n"
__asm__(".pushsection .text\n" FUNCTION(
	call_without_table, "push %rbp; mov %rsp,%rbp; sub $64,%rsp; call *%rdi; leave; ret")
		FUNCTION(trap_with_table, ".cfi_startproc; ud2; ret; .cfi_endproc") ".popsection");

static void copy_registers(mcontext_t *context)
{
	static const int in_perf_order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI,
					     REG_RDI, REG_RBP, REG_RSP, REG_RIP };
	for (size_t i = 0; i < G_N_ELEMENTS(in_perf_order); i++)
		taken.registers[i] = context->gregs[in_perf_order[i]];
}

static void skip_trap(mcontext_t *context)
{
	context->gregs[REG_RIP] += 2;
}
#else
#define FUNCTION(name, body)                                                                       \
	".globl " #name "\n.type " #name ",%function\n" #name ":\n" body "\n.size " #name          \
	",.-" #name "\n"
__asm__(".pushsection .text\n" FUNCTION(
	call_without_table, "stp x29,x30,[sp,-80]!; mov x29,sp; blr x0; ldp x29,x30,[sp],80; ret")
		FUNCTION(trap_without_frame, "udf 0; ret")
			FUNCTION(trap_with_table,
				 ".cfi_startproc; udf 0; ret; .cfi_endproc") ".popsection");

static void copy_registers(mcontext_t *context)
{
	memcpy(taken.registers, context->regs, sizeof context->regs);
	taken.registers[REGISTER_SP] = context->sp;
	taken.registers[REGISTER_PC] = context->pc;
}

static void skip_trap(mcontext_t *context)
{
	context->pc += 4;
}
#endif

__attribute__((no_sanitize_address)) static void
take_sample(G_GNUC_UNUSED int signal, G_GNUC_UNUSED siginfo_t *info, void *context)
{
	copy_registers(&((ucontext_t *)context)->uc_mcontext);
	skip_trap(&((ucontext_t *)context)->uc_mcontext);
	const volatile uint8_t *bottom = GSIZE_TO_POINTER(taken.registers[REGISTER_SP]);
	size_t size = MIN((size_t)(taken.top - bottom), sizeof taken.stack);
	for (size_t i = 0; i < size; i++)
		taken.stack[i] = bottom[i];
	taken.record = (struct record){ .type = PERF_RECORD_SAMPLE,
					.pid = PID,
					.sample = { .registers = taken.registers,
						    .register_mask = REGISTER_SAMPLE_MASK,
						    .stack = taken.stack,
						    .stack_size = size } };
}

static int add_mappings(struct dl_phdr_info *info, G_GNUC_UNUSED size_t size, void *machine)
{
	g_autofree char *path =
		realpath(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", NULL);
	for (const ElfW(Phdr) *part = info->dlpi_phdr;
	     path && part < info->dlpi_phdr + info->dlpi_phnum; part++)
		if (part->p_type == PT_LOAD && part->p_flags & PF_X)
			machine_apply(machine,
				      &(struct record){
					      .type = PERF_RECORD_MMAP2,
					      .pid = PID,
					      .mapping = { .start = info->dlpi_addr + part->p_vaddr,
							   .size = part->p_memsz,
							   .file_offset = part->p_offset,
							   .is_code = true,
							   .path = path } });
	return 0;
}

// `kernel_code` is an address that may be in no file, or 0.
static struct chain *unwind_taken(uint64_t kernel_code)
{
	SCOPED(module_set) struct module_set *modules = module_set_new();
	SCOPED(machine) struct machine *machine = machine_new(modules, false);
	dl_iterate_phdr(add_mappings, machine);
	if (kernel_code && !machine_find(machine, PID, kernel_code))
		machine_apply(machine, &(struct record){ .type = PERF_RECORD_MMAP2,
							 .pid = PID,
							 .mapping = { .start = kernel_code - 4,
								      .size = 12,
								      .is_code = true,
								      .path = "//anon" } });
	struct chain *chain = g_new(struct chain, 1);
	unwind_sample(machine, UNWINDING_ALIGNED_FRAMES, &taken.record, chain);
	return chain;
}

#define NOTE_RETURN() (taken.returns[taken.depth++] = (uintptr_t)__builtin_return_address(0))

static void (*volatile trap)(void);

static NOT_MERGED void inner(void)
{
	NOTE_RETURN();
	trap();
	trap = NULL;
}

static NOT_MERGED void outer(void (*call)(void (*)(void)))
{
	volatile char locals[200] = { 0 };
	NOTE_RETURN();
	call(inner);
	locals[0] = locals[1];
}

static NOT_MERGED void call_with_table(void (*callee)(void))
{
	callee();
	trap = NULL;
}

// The leaf, inner, the caller between, outer, and this function; then cmocka's.
static NOT_MERGED void assert_unwinds(void (*call)(void (*)(void)), void (*leaf)(void))
{
	taken.depth = 0;
	trap = leaf;
	sigaction(SIGILL,
		  &(struct sigaction){ .sa_sigaction = take_sample, .sa_flags = SA_SIGINFO }, NULL);
	outer(call);
	g_autofree struct chain *chain = unwind_taken(0);
	const uint64_t *frames = chain->addresses + 1;
	assert_true(chain->length > 6);
	assert_int_equal(frames[0], (uintptr_t)leaf);
	assert_int_equal(frames[2], taken.returns[1]);
	assert_int_equal(frames[4], taken.returns[0]);
	assert_int_equal(frames[5], (uintptr_t)__builtin_return_address(0));
}

static void unwinds_by_tables(G_GNUC_UNUSED void **state)
{
	assert_unwinds(call_with_table, trap_with_table);
}

static void unwinds_through_code_with_no_table(G_GNUC_UNUSED void **state)
{
	assert_unwinds(call_without_table, trap_with_table);
}

static uint64_t handler_return;

static void sample_in_handler(G_GNUC_UNUSED int signal, G_GNUC_UNUSED siginfo_t *info,
			      void *context)
{
	handler_return = (uintptr_t)__builtin_return_address(0);
	sigaction(SIGILL,
		  &(struct sigaction){ .sa_sigaction = take_sample, .sa_flags = SA_SIGINFO }, NULL);
	trap_with_table();
	skip_trap(&((ucontext_t *)context)->uc_mcontext);
}

static void finds_the_function_that_a_signal_interrupted(G_GNUC_UNUSED void **state)
{
	taken.depth = 0;
	trap = trap_with_table;
	sigaction(SIGILL,
		  &(struct sigaction){ .sa_sigaction = sample_in_handler,
				       .sa_flags = SA_SIGINFO | SA_NODEFER },
		  NULL);
	outer(call_with_table);
	g_autofree struct chain *chain = unwind_taken(handler_return);
	// The leaf, the handler, what that returns to, and the leaf again.
	const uint64_t *frames = chain->addresses + 1;
	assert_true(chain->length > 8);
	assert_int_equal(frames[2], handler_return);
	assert_int_equal(frames[3], (uintptr_t)trap_with_table);
	assert_int_equal(frames[5], taken.returns[1]);
	assert_int_equal(frames[7], taken.returns[0]);
}

#if !REGISTER_CALLS_PUSH
static void
finds_the_caller_of_a_leaf_with_no_frame_in_the_link_register(G_GNUC_UNUSED void **state)
{
	assert_unwinds(call_with_table, trap_without_frame);
}
#endif

int main(void)
{
	taken.top = __builtin_frame_address(0);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unwinds_by_tables),
		cmocka_unit_test(unwinds_through_code_with_no_table),
		cmocka_unit_test(finds_the_function_that_a_signal_interrupted),
#if !REGISTER_CALLS_PUSH
		cmocka_unit_test(finds_the_caller_of_a_leaf_with_no_frame_in_the_link_register),
#endif
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
