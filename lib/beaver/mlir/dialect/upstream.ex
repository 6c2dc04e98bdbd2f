# One module for each dialect of the installed MLIR, except those that have a file of their own.

spellings =
  Map.new(
    ~w(ACC AMDGPU AMX ArmSME ArmSVE EmitC GPU IRDL LLVM MLProgram MPI NVGPU NVVM OMP PDL
       PDLInterp ROCDL SCF SMT SPIRV TOSA UB VCIX WasmSSA X86Vector XeGPU XeVM),
    &{String.downcase(&1), &1}
  )

for {dialect, ops} <- Beaver.MLIR.ODS.Upstream.by_dialect(),
    dialect not in ~w(arith cf func memref ptr) do
  name = Map.get(spellings, String.replace(dialect, "_", ""), Macro.camelize(dialect))

  contents =
    quote do
      @moduledoc unquote("The ops of MLIR's `#{dialect}` dialect. See `Beaver.MLIR.Dialect`.")
      use Beaver.MLIR.Dialect, dialect: unquote(dialect), ops: unquote(ops)
    end

  Module.create(Module.concat(Beaver.MLIR.Dialect, name), contents, Macro.Env.location(__ENV__))
end
