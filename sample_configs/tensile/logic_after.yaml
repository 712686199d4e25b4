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
    DepthU: 32
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 256
    MacroTile1: 256
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 0
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT256x256x32_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 8
  - AssertSummationElementMultiple: 1
    DepthU: 64
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 16
    MacroTile1: 16
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 1
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT16x16x64_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
  - AssertSummationElementMultiple: 1
    DepthU: 64
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 32
    MacroTile1: 32
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 2
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT32x32x64_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
  - AssertSummationElementMultiple: 1
    DepthU: 64
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 64
    MacroTile1: 32
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 3
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT64x32x64_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
  - AssertSummationElementMultiple: 1
    DepthU: 64
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 32
    MacroTile1: 64
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 4
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT32x64x64_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
  - AssertSummationElementMultiple: 1
    DepthU: 32
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 64
    MacroTile1: 64
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 5
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT64x64x32_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
  - AssertSummationElementMultiple: 1
    DepthU: 32
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 128
    MacroTile1: 64
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 6
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT128x64x32_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 8
  - AssertSummationElementMultiple: 1
    DepthU: 32
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 64
    MacroTile1: 128
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 7
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT64x128x32_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 8
  - AssertSummationElementMultiple: 1
    DepthU: 32
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 128
    MacroTile1: 128
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 8
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT128x128x32_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 8
  - AssertSummationElementMultiple: 1
    DepthU: 32
    DirectToLds: 0
    GlobalSplitU: 1
    MacroTile0: 256
    MacroTile1: 128
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 9
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT256x128x32_MI16x16x1_PLR1_GSU1
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 8
  - AssertSummationElementMultiple: 1
    DepthU: 64
    DirectToLds: 0
    GlobalSplitU: 8
    MacroTile0: 32
    MacroTile1: 32
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    SolutionIndex: 10
    SolutionNameMin: Cijk_Alik_Bljk_Invented_MT32x32x64_MI16x16x1_PLR1_GSU8
    WorkGroup: [32, 8, 1]
    WorkGroupMapping: 1
- [2, 3, 0, 1]
- - - [64, 64, 1, 1024]
    - [1, 0.0]
  - - [64, 64, 1, 4096]
    - [10, 0.0]
  - - [64, 128, 1, 1024]
    - [1, 0.0]
  - - [64, 128, 1, 4096]
    - [10, 0.0]
  - - [64, 256, 1, 1024]
    - [1, 0.0]
  - - [64, 256, 1, 4096]
    - [10, 0.0]
  - - [64, 512, 1, 1024]
    - [1, 0.0]
  - - [64, 512, 1, 4096]
    - [1, 0.0]
  - - [64, 1024, 1, 1024]
    - [1, 0.0]
  - - [64, 1024, 1, 4096]
    - [1, 0.0]
  - - [64, 2048, 1, 1024]
    - [2, 0.0]
  - - [64, 2048, 1, 4096]
    - [2, 0.0]
  - - [64, 4096, 1, 1024]
    - [4, 0.0]
  - - [64, 4096, 1, 4096]
    - [4, 0.0]
  - - [64, 8192, 1, 1024]
    - [5, 0.0]
  - - [64, 8192, 1, 4096]
    - [5, 0.0]
  - - [128, 64, 1, 1024]
    - [1, 0.0]
  - - [128, 64, 1, 4096]
    - [10, 0.0]
  - - [128, 128, 1, 1024]
    - [1, 0.0]
  - - [128, 128, 1, 4096]
    - [10, 0.0]
  - - [128, 256, 1, 1024]
    - [1, 0.0]
  - - [128, 256, 1, 4096]
    - [1, 0.0]
  - - [128, 512, 1, 1024]
    - [1, 0.0]
  - - [128, 512, 1, 4096]
    - [1, 0.0]
  - - [128, 1024, 1, 1024]
    - [2, 0.0]
  - - [128, 1024, 1, 4096]
    - [2, 0.0]
  - - [128, 2048, 1, 1024]
    - [4, 0.0]
  - - [128, 2048, 1, 4096]
    - [4, 0.0]
  - - [128, 4096, 1, 1024]
    - [5, 0.0]
  - - [128, 4096, 1, 4096]
    - [5, 0.0]
  - - [128, 8192, 1, 1024]
    - [7, 0.0]
  - - [128, 8192, 1, 4096]
    - [7, 0.0]
  - - [256, 64, 1, 1024]
    - [1, 0.0]
  - - [256, 64, 1, 4096]
    - [10, 0.0]
  - - [256, 128, 1, 1024]
    - [1, 0.0]
  - - [256, 128, 1, 4096]
    - [1, 0.0]
  - - [256, 256, 1, 1024]
    - [1, 0.0]
  - - [256, 256, 1, 4096]
    - [1, 0.0]
  - - [256, 512, 1, 1024]
    - [2, 0.0]
  - - [256, 512, 1, 4096]
    - [2, 0.0]
  - - [256, 1024, 1, 1024]
    - [4, 0.0]
  - - [256, 1024, 1, 4096]
    - [4, 0.0]
  - - [256, 2048, 1, 1024]
    - [5, 0.0]
  - - [256, 2048, 1, 4096]
    - [5, 0.0]
  - - [256, 4096, 1, 1024]
    - [7, 0.0]
  - - [256, 4096, 1, 4096]
    - [7, 0.0]
  - - [256, 8192, 1, 1024]
    - [8, 0.0]
  - - [256, 8192, 1, 4096]
    - [8, 0.0]
  - - [512, 64, 1, 1024]
    - [1, 0.0]
  - - [512, 64, 1, 4096]
    - [1, 0.0]
  - - [512, 128, 1, 1024]
    - [1, 0.0]
  - - [512, 128, 1, 4096]
    - [1, 0.0]
  - - [512, 256, 1, 1024]
    - [2, 0.0]
  - - [512, 256, 1, 4096]
    - [2, 0.0]
  - - [512, 512, 1, 1024]
    - [3, 0.0]
  - - [512, 512, 1, 4096]
    - [3, 0.0]
  - - [512, 1024, 1, 1024]
    - [5, 0.0]
  - - [512, 1024, 1, 4096]
    - [5, 0.0]
  - - [512, 2048, 1, 1024]
    - [7, 0.0]
  - - [512, 2048, 1, 4096]
    - [7, 0.0]
  - - [512, 4096, 1, 1024]
    - [8, 0.0]
  - - [512, 4096, 1, 4096]
    - [8, 0.0]
  - - [512, 8192, 1, 1024]
    - [9, 0.0]
  - - [512, 8192, 1, 4096]
    - [9, 0.0]
  - - [1024, 64, 1, 1024]
    - [1, 0.0]
  - - [1024, 64, 1, 4096]
    - [1, 0.0]
  - - [1024, 128, 1, 1024]
    - [2, 0.0]
  - - [1024, 128, 1, 4096]
    - [2, 0.0]
  - - [1024, 256, 1, 1024]
    - [3, 0.0]
  - - [1024, 256, 1, 4096]
    - [3, 0.0]
  - - [1024, 512, 1, 1024]
    - [5, 0.0]
  - - [1024, 512, 1, 4096]
    - [5, 0.0]
  - - [1024, 1024, 1, 1024]
    - [6, 0.0]
  - - [1024, 1024, 1, 4096]
    - [6, 0.0]
  - - [1024, 2048, 1, 1024]
    - [8, 0.0]
  - - [1024, 2048, 1, 4096]
    - [8, 0.0]
  - - [1024, 4096, 1, 1024]
    - [9, 0.0]
  - - [1024, 4096, 1, 4096]
    - [9, 0.0]
  - - [1024, 8192, 1, 1024]
    - [9, 0.0]
  - - [1024, 8192, 1, 4096]
    - [9, 0.0]
  - - [2048, 64, 1, 1024]
    - [2, 0.0]
  - - [2048, 64, 1, 4096]
    - [2, 0.0]
  - - [2048, 128, 1, 1024]
    - [3, 0.0]
  - - [2048, 128, 1, 4096]
    - [3, 0.0]
  - - [2048, 256, 1, 1024]
    - [5, 0.0]
  - - [2048, 256, 1, 4096]
    - [5, 0.0]
  - - [2048, 512, 1, 1024]
    - [6, 0.0]
  - - [2048, 512, 1, 4096]
    - [6, 0.0]
  - - [2048, 1024, 1, 1024]
    - [8, 0.0]
  - - [2048, 1024, 1, 4096]
    - [8, 0.0]
  - - [2048, 2048, 1, 1024]
    - [9, 0.0]
  - - [2048, 2048, 1, 4096]
    - [9, 0.0]
  - - [2048, 4096, 1, 1024]
    - [9, 0.0]
  - - [2048, 4096, 1, 4096]
    - [9, 0.0]
  - - [2048, 8192, 1, 1024]
    - [9, 0.0]
  - - [2048, 8192, 1, 4096]
    - [9, 0.0]
  - - [4096, 64, 1, 1024]
    - [3, 0.0]
  - - [4096, 64, 1, 4096]
    - [3, 0.0]
  - - [4096, 128, 1, 1024]
    - [5, 0.0]
  - - [4096, 128, 1, 4096]
    - [5, 0.0]
  - - [4096, 256, 1, 1024]
    - [6, 0.0]
  - - [4096, 256, 1, 4096]
    - [6, 0.0]
  - - [4096, 512, 1, 1024]
    - [8, 0.0]
  - - [4096, 512, 1, 4096]
    - [8, 0.0]
  - - [4096, 1024, 1, 1024]
    - [9, 0.0]
  - - [4096, 1024, 1, 4096]
    - [9, 0.0]
  - - [4096, 2048, 1, 1024]
    - [9, 0.0]
  - - [4096, 2048, 1, 4096]
    - [9, 0.0]
  - - [4096, 4096, 1, 1024]
    - [9, 0.0]
  - - [4096, 4096, 1, 4096]
    - [9, 0.0]
  - - [4096, 8192, 1, 1024]
    - [9, 0.0]
  - - [4096, 8192, 1, 4096]
    - [9, 0.0]
  - - [8192, 64, 1, 1024]
    - [5, 0.0]
  - - [8192, 64, 1, 4096]
    - [5, 0.0]
  - - [8192, 128, 1, 1024]
    - [6, 0.0]
  - - [8192, 128, 1, 4096]
    - [6, 0.0]
  - - [8192, 256, 1, 1024]
    - [8, 0.0]
  - - [8192, 256, 1, 4096]
    - [8, 0.0]
  - - [8192, 512, 1, 1024]
    - [9, 0.0]
  - - [8192, 512, 1, 4096]
    - [9, 0.0]
  - - [8192, 1024, 1, 1024]
    - [9, 0.0]
  - - [8192, 1024, 1, 4096]
    - [9, 0.0]
  - - [8192, 2048, 1, 1024]
    - [9, 0.0]
  - - [8192, 2048, 1, 4096]
    - [9, 0.0]
  - - [8192, 4096, 1, 1024]
    - [9, 0.0]
  - - [8192, 4096, 1, 4096]
    - [9, 0.0]
  - - [8192, 8192, 1, 1024]
    - [0, 0.0]
  - - [8192, 8192, 1, 4096]
    - [0, 0.0]
- null
- null
- DeviceEfficiency
- GridBased
