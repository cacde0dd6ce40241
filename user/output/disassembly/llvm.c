// SPDX-License-Identifier: MIT
#include "output/disassembly/llvm.h"

#if HAVE_LLVM
#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>

#include "base/memory.h"

/* LLVM complains on standard error of a feature that it does not know, and 14 has no "all". */
#if LLVM_VERSION_MAJOR >= 15
#define A64_FEATURES "+all"
#else
#define A64_FEATURES                                                                     \
	"+v9.3a,+crypto,+sha3,+sm4,+fullfp16,+fp16fml,+mte,+rand,+spe,+tme,+ls64,+brbe," \
	"+f32mm,+f64mm,+sve2-aes,+sve2-sha3,+sve2-sm4,+sve2-bitperm,+sme,+sme-f64,+sme-i64"
#endif
#if LLVM_VERSION_MAJOR >= 16
#define ARMV8 "v8.9a"
#else
#define ARMV8 "v8.8a"
#endif
#define ARMV7_FEATURES "+neon,+vfp4,+mp,+trustzone,+virtualization,+hwdiv,+hwdiv-arm"
#define ARMV8_FEATURES "+neon,+crypto,+crc,+fullfp16,+fp16fml,+dotprod,+bf16,+i8mm,+ras,+sb"
#define ARMV8M_FEATURES "+mve.fp,+fp64,+fp-armv8d16,+lob,+pacbti,+8msecext,+dsp"

#define IT_LENGTH_MAX 4

/* No one AArch32 processor has every instruction, so several are tried in turn. */
static const struct {
	enum isa isa;
	const char *target, *triple, *cpu, *features;
} processors[] = {
	{ ISA_A64, "AArch64", "aarch64", "", A64_FEATURES },
	{ ISA_A32, "ARM", "arm" ARMV8, "", ARMV8_FEATURES },
	{ ISA_A32, "ARM", "armv7a", "", ARMV7_FEATURES },
	{ ISA_T32, "ARM", "thumb" ARMV8, "", ARMV8_FEATURES },
	{ ISA_T32, "ARM", "thumbv8.1m.main", "", ARMV8M_FEATURES },
	{ ISA_T32, "ARM", "thumbv7a", "", ARMV7_FEATURES },
	{ ISA_PPC64, "PowerPC", "powerpc64-linux", "pwr10", "" },
	{ ISA_PPC64LE, "PowerPC", "powerpc64le-linux", "pwr10", "" },
	{ ISA_X86_64, "X86", "x86_64-linux", "", "" },
};

struct llvm {
	void *library;
	typeof(LLVMCreateDisasmCPUFeatures) *create;
	typeof(LLVMSetDisasmOptions) *set_options;
	typeof(LLVMDisasmInstruction) *disassemble;
	typeof(LLVMDisasmDispose) *dispose;
	struct disassembler {
		LLVMDisasmContextRef handle;
		bool tried;
		const u8 *next; /* the byte after the last instruction disassembled */
	} contexts[ARRAY_SIZE(processors)];
};

static bool load_functions(struct llvm *llvm, void *library)
{
	llvm->library = library;
	llvm->create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
	llvm->set_options = dlsym(library, "LLVMSetDisasmOptions");
	llvm->disassemble = dlsym(library, "LLVMDisasmInstruction");
	llvm->dispose = dlsym(library, "LLVMDisasmDispose");
	return llvm->create && llvm->set_options && llvm->disassemble && llvm->dispose;
}

struct llvm *llvm_open(struct error *err)
{
	void *library = dlopen(LLVM_LIBRARY, RTLD_LAZY);
	struct llvm *llvm = xnew(struct llvm);

	if (library && load_functions(llvm, library))
		return llvm;
	error_format(err, "cannot load " LLVM_LIBRARY ": install libllvm%d", LLVM_VERSION_MAJOR);
	free(llvm);
	return NULL;
}

void llvm_close(struct llvm *llvm)
{
	for (size_t i = 0; llvm && i < ARRAY_SIZE(processors); i++)
		if (llvm->contexts[i].handle)
			llvm->dispose(llvm->contexts[i].handle);
	free(llvm);
}

/* A build of LLVM may lack a target, and making its context then fails. */
static void initialize_target(const struct llvm *llvm, const char *target)
{
	static const char *const parts[] = { "TargetInfo", "TargetMC", "Disassembler" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		char *name = xasprintf("LLVMInitialize%s%s", target, parts[i]);
		void (*initialize)(void) = dlsym(llvm->library, name);

		if (initialize)
			initialize();
		free(name);
	}
}

/* Without this option, r3, f3 and 3 are all printed as 3. LLVM accepts it only once. */
static void name_ppc_registers(const struct llvm *llvm)
{
	static const char *const arguments[] = { "tracetool", "-ppc-asm-full-reg-names" };
	typeof(LLVMParseCommandLineOptions) *parse =
		dlsym(llvm->library, "LLVMParseCommandLineOptions");
	static bool named;

	if (parse && !named)
		parse(ARRAY_SIZE(arguments), arguments, NULL);
	named = true;
}

static struct disassembler *context_get(struct llvm *llvm, size_t index)
{
	struct disassembler *context = &llvm->contexts[index];
	enum isa isa = processors[index].isa;

	if (context->tried)
		return context;
	context->tried = true;
	initialize_target(llvm, processors[index].target);
	context->handle = llvm->create(processors[index].triple, processors[index].cpu,
				       processors[index].features, NULL, 0, NULL, NULL);
	if (context->handle)
		llvm->set_options(context->handle, LLVMDisassembler_Option_PrintImmHex);
	if (context->handle && (isa == ISA_PPC64 || isa == ISA_PPC64LE))
		name_ppc_registers(llvm);
	return context;
}

/* LLVM remembers an IT block, and would apply its conditions to unrelated instructions. */
static void end_it_block(const struct llvm *llvm, const struct disassembler *context)
{
	u8 nop[] = { 0x00, 0xbf };
	char text[16];

	for (int i = 0; i < IT_LENGTH_MAX; i++)
		llvm->disassemble(context->handle, nop, sizeof(nop), 0, text, sizeof(text));
}

/* LLVM takes some of x86's prefixes as instructions of their own. */
static bool disassemble_whole(const struct llvm *llvm, const struct disassembler *context,
			      const u8 *code, size_t length, u64 address, char *text, size_t size)
{
	for (size_t at = 0, taken, used = 0; at < length; at += taken, used = strlen(text)) {
		taken = llvm->disassemble(context->handle, (u8 *)code + at, length - at,
					  address + at, text + used, size - used);
		if (!taken)
			return false;
	}
	return true;
}

bool llvm_disassemble(struct llvm *llvm, enum isa isa, const u8 *code, size_t length, u64 address,
		      char *text, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		struct disassembler *context =
			processors[i].isa == isa ? context_get(llvm, i) : NULL;

		if (!context || !context->handle)
			continue;
		if (isa == ISA_T32 && context->next != code)
			end_it_block(llvm, context);
		context->next = code + length;
		if (disassemble_whole(llvm, context, code, length, address, text, size))
			return true;
	}
	return false;
}
#else
struct llvm *llvm_open(struct error *err)
{
	error_format(err, "this build has no disassembler: install llvm-dev and build again");
	return NULL;
}

void llvm_close(__maybe_unused struct llvm *llvm)
{
}

bool llvm_disassemble(__maybe_unused struct llvm *llvm, __maybe_unused enum isa isa,
		      __maybe_unused const u8 *code, __maybe_unused size_t length,
		      __maybe_unused u64 address, __maybe_unused char *text,
		      __maybe_unused size_t size)
{
	return false;
}
#endif
