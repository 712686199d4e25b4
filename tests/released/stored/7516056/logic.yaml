# Invented: no GPU chose these kernels.
- {MinimumRequiredVersion: 4.33.0}
- invented
- gfx90a
- [Device 0000]
- DataType: 4
  DestDataType: 4
  IndicesFree: [0, 1]
  TransposeA: true
  TransposeB: false
- - AssertSummationElementMultiple: 1
    DepthU: 64
    DirectToLds: false
    GlobalSplitU: 1
    MacroTile0: 16
    MacroTile1: 16
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 0
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT16x16x64_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
  - AssertSummationElementMultiple: 1
    DepthU: 32
    DirectToLds: false
    GlobalSplitU: 1
    MacroTile0: 128
    MacroTile1: 128
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 1
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT128x128x32_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 8
  - AssertSummationElementMultiple: 1
    DepthU: 64
    DirectToLds: false
    GlobalSplitU: 8
    MacroTile0: 32
    MacroTile1: 32
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 2
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT32x32x64_MI16x16x1_PLR1_GSU8
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
- [2, 3, 0, 1]
- - - [64, 64, 1, 1024]
    - [0, 0.0]
  - - [64, 64, 1, 4096]
    - [2, 0.0]
  - - [64, 128, 1, 1024]
    - [0, 0.0]
  - - [64, 128, 1, 4096]
    - [2, 0.0]
  - - [64, 256, 1, 1024]
    - [0, 0.0]
  - - [512, 4096, 1, 4096]
    - [1, 12.5]
- null
- null
- DeviceEfficiency
- GridBased
