<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>AboutDialog</name>
    <message>
        <source>About GGUF Planner</source>
        <translation>关于 GGUF Planner</translation>
    </message>
    <message>
        <source>See what each GPU and the RAM will hold, before you download or run a model.</source>
        <translation>在下载或运行模型之前，先看清每块 GPU 和内存各要占用多少。</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Free software under the MIT licence. It uses Qt under the LGPL.</source>
        <translation>本程序是采用 MIT 许可证的自由软件，依据 LGPL 使用 Qt。中文界面为机器翻译。</translation>
    </message>
    <message>
        <source>Copy diagnostics</source>
        <translation>复制诊断信息</translation>
    </message>
    <message>
        <source>Copied. It holds no tokens.</source>
        <translation>已复制，其中不含访问令牌。</translation>
    </message>
    <message>
        <source>not found</source>
        <translation>未找到</translation>
    </message>
</context>
<context>
    <name>Advising</name>
    <message>
        <source>The command is copied. Run it in Terminal.</source>
        <translation>命令已复制。请在“终端”中运行。</translation>
    </message>
</context>
<context>
    <name>AssumptionsDialog</name>
    <message>
        <source>Assumptions</source>
        <translation>前提假设</translation>
    </message>
    <message>
        <source>What the plan allows for, beyond llama.cpp&apos;s own buffers.</source>
        <translation>除 llama.cpp 自身的缓冲区外，方案还预留了哪些空间。</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>Margin</source>
        <translation>余量</translation>
    </message>
    <message>
        <source>left free on each GPU</source>
        <translation>每块 GPU 上留空</translation>
    </message>
    <message>
        <source>GPU overhead</source>
        <translation>显存开销</translation>
    </message>
    <message>
        <source>the driver&apos;s, on each GPU</source>
        <translation>驱动在每块 GPU 上的占用</translation>
    </message>
    <message>
        <source>RAM overhead</source>
        <translation>内存开销</translation>
    </message>
    <message>
        <source>the program itself</source>
        <translation>程序本身的占用</translation>
    </message>
    <message>
        <source>The GPUs were idle</source>
        <translation>GPU 处于空闲状态</translation>
    </message>
    <message>
        <source>Plan as if the GPUs were idle</source>
        <translation>按 GPU 空闲来规划</translation>
    </message>
    <message>
        <source>Plan as if</source>
        <translation>规划时假定</translation>
    </message>
    <message>
        <source>Restore defaults</source>
        <translation>恢复默认值</translation>
    </message>
    <message>
        <source>{program} were closed</source>
        <translation>{program} 已关闭</translation>
    </message>
</context>
<context>
    <name>Badge</name>
    <message>
        <source>Priority {number}</source>
        <translation>优先级 {number}</translation>
    </message>
</context>
<context>
    <name>Banner</name>
    <message>
        <source>Use it</source>
        <translation>采用</translation>
    </message>
    <message>
        <source>Load the recommended quant and its flags</source>
        <translation>载入推荐的量化及其参数</translation>
    </message>
    <message>
        <source>tokens/s</source>
        <translation>token/s</translation>
    </message>
</context>
<context>
    <name>Bar</name>
    <message>
        <source>Weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>Context</source>
        <translation>上下文</translation>
    </message>
    <message>
        <source>Compute</source>
        <translation>计算</translation>
    </message>
    <message>
        <source>Overhead</source>
        <translation>开销</translation>
    </message>
    <message>
        <source>Growth in use</source>
        <translation>使用中的增长</translation>
    </message>
    <message>
        <source>Total</source>
        <translation>合计</translation>
    </message>
    <message>
        <source>Peak</source>
        <translation>峰值</translation>
    </message>
    <message>
        <source>Read from disk</source>
        <translation>从磁盘读取</translation>
    </message>
    <message>
        <source>Other programs</source>
        <translation>其他程序</translation>
    </message>
    <message>
        <source>Taken by the GPU</source>
        <translation>GPU 占用</translation>
    </message>
    <message>
        <source>vLLM pool</source>
        <translation>vLLM 缓存池</translation>
    </message>
    <message>
        <source>Over the limit</source>
        <translation>超出上限</translation>
    </message>
    <message>
        <source>Free</source>
        <translation>可用</translation>
    </message>
    <message>
        <source>Measured now</source>
        <translation>当前实测</translation>
    </message>
</context>
<context>
    <name>BestTrade</name>
    <message>
        <source>Weighing the trades…</source>
        <translation>正在权衡各种取舍…</translation>
    </message>
    <message>
        <source>No trade to offer.</source>
        <translation>没有可选的取舍。</translation>
    </message>
    <message>
        <source>No quant or context here would fit either. Try a smaller model, or another machine.</source>
        <translation>换用这里的任何量化或上下文也装不下。请试试更小的模型或其他机器。</translation>
    </message>
    <message>
        <source>No trade would be worth its cost here.</source>
        <translation>这里没有值得付出代价的取舍。</translation>
    </message>
</context>
<context>
    <name>CalibrateDialog</name>
    <message>
        <source>Calibrate tokens/s</source>
        <translation>校准速度</translation>
    </message>
    <message>
        <source>Run llama-bench -m MODEL on “{machine}”, and paste what it prints. If the model is a mixture of experts, open it here first.</source>
        <translation>在“{machine}”上运行 llama-bench -m MODEL，并粘贴其输出。如果是混合专家模型，请先在这里打开它。</translation>
    </message>
    <message>
        <source>Calibrate</source>
        <translation>校准</translation>
    </message>
    <message>
        <source>llama-bench result</source>
        <translation>llama-bench 结果</translation>
    </message>
</context>
<context>
    <name>Canvas</name>
    <message>
        <source>Quality against speed</source>
        <translation>质量与速度对比</translation>
    </message>
    <message>
        <source>Each with its best flags, at {length} context</source>
        <translation>各自使用最佳参数，上下文为 {length}</translation>
    </message>
    <message>
        <source>tokens/s</source>
        <translation>token/s</translation>
    </message>
</context>
<context>
    <name>Card</name>
    <message>
        <source>Swapped in</source>
        <translation>按需换入</translation>
    </message>
    <message>
        <source>It cannot stay loaded with the first set, and Run leaves it out.</source>
        <translation>它无法与第一组同时保持加载，“运行”时不会启动它。</translation>
    </message>
    <message>
        <source>Purpose</source>
        <translation>用途</translation>
    </message>
    <message>
        <source>Raise its priority</source>
        <translation>提高优先级</translation>
    </message>
    <message>
        <source>Lower its priority</source>
        <translation>降低优先级</translation>
    </message>
    <message>
        <source>Its name, flags and command</source>
        <translation>名称、参数和命令</translation>
    </message>
    <message>
        <source>Take it out of the stack</source>
        <translation>从组合中移除</translation>
    </message>
    <message>
        <source>Flags to keep, such as -c 32768</source>
        <translation>要保留的参数，例如 -c 32768</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>What clients ask a router for</source>
        <translation>客户端向路由器请求时所用的名称</translation>
    </message>
    <message>
        <source>Flags</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>{length} context</source>
        <translation>{length} 上下文</translation>
    </message>
    <message>
        <source>{count} users</source>
        <translation>{count} 个用户</translation>
    </message>
    <message>
        <source>Line {line}: {message}</source>
        <translation>第 {line} 行：{message}</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>The command is copied.</source>
        <translation>命令已复制。</translation>
    </message>
</context>
<context>
    <name>Chart</name>
    <message>
        <source>Memory on {device}</source>
        <translation>{device} 的占用</translation>
    </message>
    <message>
        <source>Its free memory is unknown</source>
        <translation>可用容量未知</translation>
    </message>
    <message>
        <source>Within its limit all the way to {size}</source>
        <translation>直到 {size} 都不超限</translation>
    </message>
    <message>
        <source>Over its limit even at {size}</source>
        <translation>{size} 时就已超限</translation>
    </message>
    <message>
        <source>Full at about {size}</source>
        <translation>约 {size} 时占满</translation>
    </message>
    <message>
        <source>{memory} at {size}</source>
        <translation>{size} 时占用 {memory}</translation>
    </message>
    <message>
        <source>{size} tokens</source>
        <translation>{size} token</translation>
    </message>
    <message>
        <source>{size} pixels</source>
        <translation>{size} 像素</translation>
    </message>
    <message>
        <source>Limit: {size} free</source>
        <translation>上限：{size} 可用</translation>
    </message>
</context>
<context>
    <name>CommandPanel</name>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>There is no command yet: the verdict says why.</source>
        <translation>还没有命令，原因见结论。</translation>
    </message>
    <message>
        <source>This kind of model is run from Python, not by a command.</source>
        <translation>这类模型通过 Python 运行，没有对应的命令。</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>For this shell only. The arrow beside Copy has the others.</source>
        <translation>仅适用于此 shell。其他写法见“复制”旁的箭头。</translation>
    </message>
    <message>
        <source>Copy the command (Ctrl+Shift+C)</source>
        <translation>复制命令 (Ctrl+Shift+C)</translation>
    </message>
    <message>
        <source>Copied</source>
        <translation>已复制</translation>
    </message>
    <message>
        <source>Copy in another form</source>
        <translation>复制为其他形式</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Download what is missing, and start this command (Ctrl+R)</source>
        <translation>下载缺少的文件并运行此命令（Ctrl+R）</translation>
    </message>
    <message>
        <source>Set up…</source>
        <translation>设置方法…</translation>
    </message>
    <message>
        <source>Show how to give this plan to the program</source>
        <translation>查看如何在该程序中使用此方案</translation>
    </message>
    <message>
        <source>Copy for sh, bash or zsh</source>
        <translation>复制为 sh、bash 或 zsh 命令</translation>
    </message>
    <message>
        <source>Copy for PowerShell</source>
        <translation>复制为 PowerShell 命令</translation>
    </message>
    <message>
        <source>Copy for cmd</source>
        <translation>复制为 cmd 命令</translation>
    </message>
    <message>
        <source>Copy as GPUStack parameters</source>
        <translation>复制为 GPUStack 参数</translation>
    </message>
    <message>
        <source>Copy as JSON</source>
        <translation>复制为 JSON</translation>
    </message>
    <message>
        <source>No llama-server was found, so this is for llama.cpp b{build}, the newest.</source>
        <translation>未找到 llama-server，因此按最新的 llama.cpp b{build} 生成。</translation>
    </message>
    <message>
        <source>This command is for llama.cpp b{build}.</source>
        <translation>此命令适用于 llama.cpp b{build}。</translation>
    </message>
    <message>
        <source>Restart</source>
        <translation>重启</translation>
    </message>
</context>
<context>
    <name>CompareCard</name>
    <message>
        <source>Working it out…</source>
        <translation>正在计算…</translation>
    </message>
    <message>
        <source>Chosen</source>
        <translation>已选</translation>
    </message>
    <message>
        <source>Plan for {name}</source>
        <translation>为 {name} 规划</translation>
    </message>
    <message>
        <source>Remove {name} from the comparison</source>
        <translation>从对比中移除 {name}</translation>
    </message>
    <message>
        <source>tokens/s</source>
        <translation>token/s</translation>
    </message>
    <message>
        <source>Tokens generated a second, approximately</source>
        <translation>每秒生成的 token 数（近似值）</translation>
    </message>
    <message>
        <source>prompt/s</source>
        <translation>提示词/s</translation>
    </message>
    <message>
        <source>Tokens of a prompt read a second, approximately</source>
        <translation>每秒处理的提示词 token 数（近似值）</translation>
    </message>
    <message>
        <source>first token</source>
        <translation>首个 token</translation>
    </message>
    <message>
        <source>The wait for the purpose&apos;s usual prompt</source>
        <translation>处理该用途的典型提示词所需的等待时间</translation>
    </message>
    <message>
        <source>max context</source>
        <translation>最大上下文</translation>
    </message>
    <message>
        <source>The longest context with all but experts on its GPUs, or in its RAM if it has none</source>
        <translation>除专家权重外全部留在 GPU 上（没有 GPU 时则在内存中）的最长上下文</translation>
    </message>
</context>
<context>
    <name>ComparePage</name>
    <message>
        <source>Open a model to compare machines</source>
        <translation>打开一个模型来对比机器</translation>
    </message>
    <message>
        <source>See whether it fits each one, how fast it runs there, and with how long a context.</source>
        <translation>查看它在每台机器上是否装得下、速度多快、上下文能有多长。</translation>
    </message>
    <message>
        <source>Add any GPU: 2x 3090, H100, M3 Ultra 256…</source>
        <translation>添加任意 GPU：2x 3090、H100、M3 Ultra 256…</translation>
    </message>
    <message>
        <source>A machine to add to the comparison</source>
        <translation>要加入对比的机器</translation>
    </message>
    <message>
        <source>Saved</source>
        <translation>已保存</translation>
    </message>
    <message>
        <source>Add a saved machine</source>
        <translation>添加已保存的机器</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Order of the machines</source>
        <translation>机器的排序</translation>
    </message>
    <message>
        <source>Quickest for the purpose</source>
        <translation>对此用途最快</translation>
    </message>
    <message>
        <source>Fastest generation</source>
        <translation>生成最快</translation>
    </message>
    <message>
        <source>Fastest prompt</source>
        <translation>提示词处理最快</translation>
    </message>
    <message>
        <source>Longest context</source>
        <translation>上下文最长</translation>
    </message>
    <message>
        <source>As added</source>
        <translation>按添加顺序</translation>
    </message>
    <message>
        <source>The bars share one scale.</source>
        <translation>各条形图使用同一比例。</translation>
    </message>
    <message>
        <source>Each with its best flags.</source>
        <translation>各自使用最佳参数。</translation>
    </message>
    <message>
        <source>{purpose}: each with its best flags at a context of {context}.</source>
        <translation>{purpose}：各自使用最佳参数，上下文为 {context}。</translation>
    </message>
    <message>
        <source>The figures are each user&apos;s.</source>
        <translation>数值按每个用户计。</translation>
    </message>
    <message>
        <source>A card from the table gets this computer&apos;s RAM.</source>
        <translation>从 GPU 表中选取的显卡按本机的内存计算。</translation>
    </message>
</context>
<context>
    <name>ComputerPage</name>
    <message>
        <source>Plan here</source>
        <translation>按本机规划</translation>
    </message>
    <message>
        <source>Measure RAM bandwidth</source>
        <translation>测量内存带宽</translation>
    </message>
    <message>
        <source>Forget</source>
        <translation>清除</translation>
    </message>
    <message>
        <source>Forget the calibration</source>
        <translation>清除校准</translation>
    </message>
    <message>
        <source>Calibrate…</source>
        <translation>校准…</translation>
    </message>
    <message>
        <source>RAM speed</source>
        <translation>内存速度</translation>
    </message>
    <message>
        <source>Calibration</source>
        <translation>校准</translation>
    </message>
    <message>
        <source>Save as a profile…</source>
        <translation>保存为配置…</translation>
    </message>
    <message>
        <source>{backend} backend</source>
        <translation>{backend} 后端</translation>
    </message>
    <message>
        <source>{figure} GB/s, used for layers that run on the CPU</source>
        <translation>{figure} GB/s，用于估算在 CPU 上运行的层</translation>
    </message>
    <message>
        <source>Not measured, so tokens/s assume a typical computer</source>
        <translation>尚未测量，速度按普通电脑估算</translation>
    </message>
    <message>
        <source>Learned from your runs</source>
        <translation>已根据你的运行结果校准</translation>
    </message>
    <message>
        <source>Run a model, or paste a llama-bench result, to sharpen tokens/s</source>
        <translation>运行一个模型或粘贴 llama-bench 结果，可让 token/s 更准确</translation>
    </message>
    <message>
        <source>The RAM reads as {figure} GB/s.</source>
        <translation>测得内存带宽为 {figure} GB/s。</translation>
    </message>
    <message>
        <source>Measuring…</source>
        <translation>正在测量…</translation>
    </message>
</context>
<context>
    <name>Confidence</name>
    <message>
        <source>Measured</source>
        <translation>已实测</translation>
    </message>
    <message>
        <source>These sizes were checked against the real program for this architecture, build and backend.</source>
        <translation>这些大小已针对此架构、构建和后端与真实程序核对过。</translation>
    </message>
    <message>
        <source>Derived</source>
        <translation>推算</translation>
    </message>
    <message>
        <source>Every tensor is understood, but no measurement covers it.</source>
        <translation>所有张量均可识别，但没有实测数据。</translation>
    </message>
    <message>
        <source>Rough</source>
        <translation>粗估</translation>
    </message>
    <message>
        <source>An approximation, so twice the margin is kept.</source>
        <translation>这是近似值，因此保留两倍余量。</translation>
    </message>
</context>
<context>
    <name>ConsentDialog</name>
    <message>
        <source>Run it all the same?</source>
        <translation>仍要运行吗？</translation>
    </message>
    <message>
        <source>It will probably stop for want of memory.</source>
        <translation>它很可能因内存不足而停止。</translation>
    </message>
    <message>
        <source>Say yes only if you chose this, or trust who did.</source>
        <translation>仅当这是你自己的选择，或你信任提供者时才同意。</translation>
    </message>
    <message>
        <source>Yes, run it</source>
        <translation>是，运行</translation>
    </message>
    <message>
        <source>There are more than can be shown here. Take some out of the flags.</source>
        <translation>项目太多，这里无法全部显示。请从参数中去掉一些。</translation>
    </message>
    <message>
        <source>This computer only</source>
        <translation>仅限本机</translation>
    </message>
</context>
<context>
    <name>Controls</name>
    <message>
        <source>Find best flags</source>
        <translation>查找最佳参数</translation>
    </message>
    <message>
        <source>Longest that fits</source>
        <translation>装得下的最大值</translation>
    </message>
    <message>
        <source>Context</source>
        <translation>上下文</translation>
    </message>
    <message>
        <source>The quickest flags for the purpose that leave the margin free (Ctrl+Enter)</source>
        <translation>在保留余量的前提下，对此用途最快的参数（Ctrl+Enter）</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>{length} each</source>
        <translation>每人 {length}</translation>
    </message>
    <message>
        <source>{length} (default)</source>
        <translation>{length}（默认）</translation>
    </message>
</context>
<context>
    <name>DescribeDialog</name>
    <message>
        <source>Describe a GPU</source>
        <translation>描述 GPU</translation>
    </message>
    <message>
        <source>Give a name or a size. Join several with “+”, as in 2x 3090 + 16 GB. A name also gives tokens/s.</source>
        <translation>请输入型号或显存容量，多块用“+”连接，如 2x 3090 + 16 GB。输入型号还能预测速度。</translation>
    </message>
    <message>
        <source>Plan for it</source>
        <translation>按此规划</translation>
    </message>
    <message>
        <source>Backend</source>
        <translation>后端</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>GPUs</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>Free RAM</source>
        <translation>可用内存</translation>
    </message>
    <message>
        <source>System</source>
        <translation>系统</translation>
    </message>
</context>
<context>
    <name>DetailsTab</name>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Offload mode</source>
        <translation>卸载方式</translation>
    </message>
    <message>
        <source>What loading needs</source>
        <translation>加载所需</translation>
    </message>
    <message>
        <source>Stale: from the last good flags</source>
        <translation>已过时：基于上一次有效的参数</translation>
    </message>
    <message>
        <source>Opening the model…</source>
        <translation>正在打开模型…</translation>
    </message>
    <message>
        <source>Open a model to see its facts, each layer&apos;s place, and how its memory grows with the context.</source>
        <translation>打开一个模型，查看它的基本信息、每层的位置，以及占用如何随上下文增长。</translation>
    </message>
    <message>
        <source>Where every MiB goes</source>
        <translation>每一 MiB 都用在哪里</translation>
    </message>
    <message>
        <source>Full offload</source>
        <translation>全部卸载到 GPU</translation>
    </message>
    <message>
        <source>Partial offload</source>
        <translation>部分卸载到 GPU</translation>
    </message>
    <message>
        <source>CPU only</source>
        <translation>仅 CPU</translation>
    </message>
</context>
<context>
    <name>DeviceCard</name>
    <message>
        <source>shares the RAM</source>
        <translation>与内存共用</translation>
    </message>
    <message>
        <source>{used} in use, {free} free</source>
        <translation>已用 {used}，可用 {free}</translation>
    </message>
    <message>
        <source>No reading</source>
        <translation>无读数</translation>
    </message>
    <message>
        <source>{count} more</source>
        <translation>另有 {count} 个</translation>
    </message>
    <message>
        <source>No large program is seen.</source>
        <translation>未发现占用较大的程序。</translation>
    </message>
</context>
<context>
    <name>Devices</name>
    <message>
        <source>What loading needs</source>
        <translation>加载所需</translation>
    </message>
    <message>
        <source>In MiB</source>
        <translation>单位：MiB</translation>
    </message>
    <message>
        <source>The peak in use</source>
        <translation>使用中的峰值</translation>
    </message>
    <message>
        <source>Weights mapped from the file</source>
        <translation>从文件映射的权重</translation>
    </message>
    <message>
        <source>Weights resident</source>
        <translation>常驻的权重</translation>
    </message>
    <message>
        <source>Weights that need no RAM of their own</source>
        <translation>不单独占用内存的权重</translation>
    </message>
    <message>
        <source>To spare, of {free} free</source>
        <translation>剩余（可用 {free}）</translation>
    </message>
    <message>
        <source>Read from disk, beyond the {free} free</source>
        <translation>超出可用的 {free}，从磁盘读取</translation>
    </message>
    <message>
        <source>Over the {free} free</source>
        <translation>超出（可用 {free}）</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>After loading</source>
        <translation>加载后</translation>
    </message>
    <message>
        <source>no limit</source>
        <translation>不限</translation>
    </message>
    <message>
        <source>gguf-parser gives totals only. The built-in engine gives their parts.</source>
        <translation>gguf-parser 只给出合计，内置引擎可给出明细。</translation>
    </message>
    <message>
        <source>Mapped weights are pages of the file, which the system can drop and read again.</source>
        <translation>映射的权重是文件的页面，系统可以丢弃后再重新读取。</translation>
    </message>
    <message>
        <source>The parts take turns, so a device&apos;s compute is its largest step, not their sum.</source>
        <translation>各组件轮流运行，因此设备的计算占用取最大的一步，而不是各步之和。</translation>
    </message>
    <message>
        <source>vLLM&apos;s cache pool holds {tokens} tokens: {sequences} sequences of full length.</source>
        <translation>vLLM 的缓存池可容纳 {tokens} token，即 {sequences} 条完整长度的序列。</translation>
    </message>
</context>
<context>
    <name>DiagnosisPage</name>
    <message>
        <source>Close the diagnosis (Esc)</source>
        <translation>关闭诊断（Esc）</translation>
    </message>
    <message>
        <source>Log</source>
        <translation>日志</translation>
    </message>
    <message>
        <source>Mended command</source>
        <translation>修正后的命令</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>What to do</source>
        <translation>解决办法</translation>
    </message>
    <message>
        <source>Reading the log…</source>
        <translation>正在读取日志…</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>No error</source>
        <translation>没有错误</translation>
    </message>
    <message>
        <source>Wanted when it failed</source>
        <translation>失败时申请的大小</translation>
    </message>
    <message>
        <source>As logged</source>
        <translation>日志记录值</translation>
    </message>
    <message>
        <source>As planned: the log gives no buffers</source>
        <translation>规划值：日志未给出缓冲区</translation>
    </message>
    <message>
        <source>Apply, and open the model</source>
        <translation>应用并打开模型</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>The mended command is copied.</source>
        <translation>修正后的命令已复制。</translation>
    </message>
</context>
<context>
    <name>Dialog</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
</context>
<context>
    <name>Downloads</name>
    <message>
        <source>{seconds} s left</source>
        <translation>剩余 {seconds} 秒</translation>
    </message>
    <message>
        <source>{minutes} min left</source>
        <translation>剩余 {minutes} 分钟</translation>
    </message>
    <message>
        <source>{days} days left</source>
        <translation>剩余 {days} 天</translation>
    </message>
    <message>
        <source>{hours} h {minutes} min left</source>
        <translation>剩余 {hours} 小时 {minutes} 分钟</translation>
    </message>
    <message>
        <source>{size}/s</source>
        <translation>{size}/s</translation>
    </message>
</context>
<context>
    <name>DownloadsStrip</name>
    <message>
        <source>Downloads</source>
        <translation>下载</translation>
    </message>
</context>
<context>
    <name>DropVeil</name>
    <message>
        <source>Drop to plan it</source>
        <translation>松开即可规划</translation>
    </message>
</context>
<context>
    <name>Editing</name>
    <message>
        <source>That is longer than {count} characters, so it was not pasted. Paste only the command.</source>
        <translation>内容超过 {count} 个字符，因此未粘贴。请只粘贴命令。</translation>
    </message>
</context>
<context>
    <name>Facts</name>
    <message>
        <source>Architecture</source>
        <translation>架构</translation>
    </message>
    <message>
        <source>Parameters</source>
        <translation>参数量</translation>
    </message>
    <message>
        <source>Quant</source>
        <translation>量化</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>{size} in {count} files</source>
        <translation>{size}，共 {count} 个文件</translation>
    </message>
    <message>
        <source>Bits a weight</source>
        <translation>每权重比特数</translation>
    </message>
    <message>
        <source>Tensors</source>
        <translation>张量</translation>
    </message>
    <message>
        <source>Tensor types, by size</source>
        <translation>张量类型（按大小）</translation>
    </message>
    <message>
        <source>Trained context</source>
        <translation>训练上下文</translation>
    </message>
    <message>
        <source>Layers</source>
        <translation>层数</translation>
    </message>
    <message>
        <source>Width</source>
        <translation>宽度</translation>
    </message>
    <message>
        <source>Attention heads</source>
        <translation>注意力头</translation>
    </message>
    <message>
        <source>{heads} ({kv} KV)</source>
        <translation>{heads}（KV {kv}）</translation>
    </message>
    <message>
        <source>Experts</source>
        <translation>专家</translation>
    </message>
    <message>
        <source>{used} of {all}</source>
        <translation>{used} / {all}</translation>
    </message>
    <message>
        <source>Sliding window</source>
        <translation>滑动窗口</translation>
    </message>
    <message>
        <source>Vocabulary</source>
        <translation>词表</translation>
    </message>
    <message>
        <source>Projector type</source>
        <translation>投影器类型</translation>
    </message>
    <message>
        <source>Image size</source>
        <translation>图像尺寸</translation>
    </message>
    <message>
        <source>Patch size</source>
        <translation>图块尺寸</translation>
    </message>
    <message>
        <source>Adapter type</source>
        <translation>适配器类型</translation>
    </message>
    <message>
        <source>Licence</source>
        <translation>许可证</translation>
    </message>
    <message>
        <source>Base model</source>
        <translation>基础模型</translation>
    </message>
</context>
<context>
    <name>Families</name>
    <message>
        <source>Families</source>
        <translation>模型系列</translation>
    </message>
    <message>
        <source>Import model families</source>
        <translation>导入模型系列</translation>
    </message>
    <message>
        <source>All files</source>
        <translation>所有文件</translation>
    </message>
    <message>
        <source>Removed {name} from the catalogue.</source>
        <translation>已从目录中移除 {name}。</translation>
    </message>
    <message>
        <source>{count} families</source>
        <translation>{count} 个系列</translation>
    </message>
    <message>
        <source>Added {what} to the catalogue.</source>
        <translation>已添加到目录：{what}。</translation>
    </message>
    <message>
        <source>Left out: {count} entries.</source>
        <translation>已跳过 {count} 个条目。</translation>
    </message>
    <message>
        <source>Browse</source>
        <translation>浏览</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Browse the catalogue</source>
        <translation>浏览目录</translation>
    </message>
    <message>
        <source>Import families…</source>
        <translation>导入系列…</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
</context>
<context>
    <name>FaultDialog</name>
    <message>
        <source>Something unexpected went wrong</source>
        <translation>发生了意外错误</translation>
    </message>
    <message>
        <source>You can carry on. If it happens again, please report it with these details.</source>
        <translation>你可以继续使用。如果再次出现，请附上这些详情反馈给我们。</translation>
    </message>
    <message>
        <source>Carry on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Also in {path}</source>
        <translation>同时记录在 {path}</translation>
    </message>
    <message>
        <source>Copy details</source>
        <translation>复制详情</translation>
    </message>
</context>
<context>
    <name>Figures</name>
    <message>
        <source>Figures in MiB</source>
        <translation>以 MiB 计的数值</translation>
    </message>
    <message>
        <source>In MiB</source>
        <translation>单位：MiB</translation>
    </message>
    <message>
        <source>Mapped from the file</source>
        <translation>从文件映射</translation>
    </message>
    <message>
        <source>Needs no RAM of its own</source>
        <translation>不单独占用内存</translation>
    </message>
    <message>
        <source>no limit</source>
        <translation>不限</translation>
    </message>
</context>
<context>
    <name>FiguresTable</name>
    <message>
        <source>Copy the table</source>
        <translation>复制表格</translation>
    </message>
</context>
<context>
    <name>Files</name>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Presets, configurations and scripts</source>
        <translation>预设、配置和脚本</translation>
    </message>
    <message>
        <source>Logs</source>
        <translation>日志</translation>
    </message>
    <message>
        <source>All files</source>
        <translation>所有文件</translation>
    </message>
    <message>
        <source>Open a model</source>
        <translation>打开模型</translation>
    </message>
    <message>
        <source>Open a folder of models</source>
        <translation>打开模型文件夹</translation>
    </message>
</context>
<context>
    <name>FlagsEditor</name>
    <message>
        <source>Flags</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Completions</source>
        <translation>补全建议</translation>
    </message>
</context>
<context>
    <name>FlagsPanel</name>
    <message>
        <source>Correct</source>
        <translation>更正</translation>
    </message>
    <message>
        <source>Flags for {program}, or a whole command</source>
        <translation>{program} 的参数，或完整命令</translation>
    </message>
    <message>
        <source>Use {flag}</source>
        <translation>改用 {flag}</translation>
    </message>
    <message>
        <source>Type “-” to list the flags. Ctrl+Z takes back any change.</source>
        <translation>输入“-”可列出参数，Ctrl+Z 可撤销任何更改。</translation>
    </message>
</context>
<context>
    <name>Folders</name>
    <message>
        <source>Folders</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>Add a folder of models</source>
        <translation>添加模型文件夹</translation>
    </message>
    <message>
        <source>Add a folder…</source>
        <translation>添加文件夹…</translation>
    </message>
    <message>
        <source>Stop listing {folder}</source>
        <translation>不再列出 {folder}</translation>
    </message>
</context>
<context>
    <name>Footer</name>
    <message>
        <source>How much of the context is in use, for the speeds</source>
        <translation>估算速度时上下文已用多少</translation>
    </message>
    <message>
        <source>Cache type</source>
        <translation>缓存类型</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Save or copy the grid</source>
        <translation>保存或复制对比表</translation>
    </message>
    <message>
        <source>Tokens/s</source>
        <translation>速度</translation>
    </message>
    <message>
        <source>Cache</source>
        <translation>缓存</translation>
    </message>
</context>
<context>
    <name>GeneralPage</name>
    <message>
        <source>As the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Theme</source>
        <translation>主题</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>Commands are for</source>
        <translation>命令格式</translation>
    </message>
    <message>
        <source>Leave free on each GPU</source>
        <translation>每块 GPU 的余量</translation>
    </message>
    <message>
        <source>Where llama.cpp and the hub&apos;s client look</source>
        <translation>llama.cpp 和平台客户端的默认位置</translation>
    </message>
    <message>
        <source>Download to</source>
        <translation>下载到</translation>
    </message>
    <message>
        <source>A new language shows at the next start.</source>
        <translation>语言将在下次启动时生效。中文界面为机器翻译。</translation>
    </message>
</context>
<context>
    <name>GetDialog</name>
    <message>
        <source>Get llama.cpp</source>
        <translation>获取 llama.cpp</translation>
    </message>
    <message>
        <source>Download and run</source>
        <translation>下载并运行</translation>
    </message>
    <message>
        <source>Download</source>
        <translation>下载</translation>
    </message>
    <message>
        <source>Build</source>
        <translation>构建</translation>
    </message>
    <message>
        <source>The package manager&apos;s command</source>
        <translation>包管理器的命令</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>From GitHub, checked against its digest, into this app&apos;s own folder.</source>
        <translation>从 GitHub 下载，核对摘要后存入本应用自己的文件夹。</translation>
    </message>
    <message>
        <source>The official release</source>
        <translation>官方发行版</translation>
    </message>
    <message>
        <source>Or with the package manager</source>
        <translation>或使用包管理器</translation>
    </message>
    <message>
        <source>Run this in a terminal, and come back.</source>
        <translation>在终端中运行此命令，然后回到这里。</translation>
    </message>
    <message>
        <source>Or your own</source>
        <translation>或使用已有的</translation>
    </message>
    <message>
        <source>A folder that holds llama-server.</source>
        <translation>含有 llama-server 的文件夹。</translation>
    </message>
    <message>
        <source>Choose a folder…</source>
        <translation>选择文件夹…</translation>
    </message>
    <message>
        <source>llama.cpp has no official release for this kind of computer.</source>
        <translation>llama.cpp 没有适用于这类电脑的官方发行版。</translation>
    </message>
    <message>
        <source>Run without the GPU</source>
        <translation>不用 GPU 运行</translation>
    </message>
    <message>
        <source>Copied.</source>
        <translation>已复制。</translation>
    </message>
    <message>
        <source>The folder that holds llama-server</source>
        <translation>含有 llama-server 的文件夹</translation>
    </message>
</context>
<context>
    <name>GpuField</name>
    <message>
        <source>GPUs</source>
        <translation>GPU</translation>
    </message>
</context>
<context>
    <name>Graph</name>
    <message>
        <source>In the last 2 minutes: {least} to {most} in use</source>
        <translation>最近 2 分钟：已用 {least} 到 {most}</translation>
    </message>
    <message>
        <source>Recent use of {device}</source>
        <translation>{device} 的近期占用</translation>
    </message>
    <message>
        <source>Last 2 minutes, of {total}</source>
        <translation>最近 2 分钟，共 {total}</translation>
    </message>
</context>
<context>
    <name>Grid</name>
    <message>
        <source>{size} GiB RAM</source>
        <translation>{size} GiB 内存</translation>
    </message>
    <message>
        <source>each of {count} users</source>
        <translation>{count} 个用户，按每人计</translation>
    </message>
    <message>
        <source>with its projector</source>
        <translation>含投影器</translation>
    </message>
    <message>
        <source>with a draft model</source>
        <translation>含草稿模型</translation>
    </message>
    <message>
        <source>{quant} at {length} context</source>
        <translation>{quant}，{length} 上下文</translation>
    </message>
    <message>
        <source>from the file&apos;s size</source>
        <translation>按文件大小估算</translation>
    </message>
    <message>
        <source>Comparing the quants…</source>
        <translation>正在对比各量化…</translation>
    </message>
    <message>
        <source>No quant to recommend</source>
        <translation>没有可推荐的量化</translation>
    </message>
    <message>
        <source>The nearest is {place}. {sentence}</source>
        <translation>最接近的是 {place}。{sentence}</translation>
    </message>
    <message>
        <source>No quant fits this machine</source>
        <translation>此机器装不下任何量化</translation>
    </message>
    <message>
        <source>at the purpose&apos;s depth</source>
        <translation>按该用途的上下文深度</translation>
    </message>
    <message>
        <source>with the context full</source>
        <translation>上下文已满时</translation>
    </message>
    <message>
        <source>{length} tokens deep</source>
        <translation>已有 {length} token 时</translation>
    </message>
    <message>
        <source>at the start of a chat</source>
        <translation>对话开始时</translation>
    </message>
    <message>
        <source>Numbers are predicted tokens/s {depth}.</source>
        <translation>数字为预测的 token/s（{depth}）。</translation>
    </message>
    <message>
        <source>For llama.cpp b{build}, with {size} kept free on each GPU.</source>
        <translation>针对 llama.cpp b{build}，每块 GPU 保留 {size} 余量。</translation>
    </message>
    <message>
        <source>All on the GPU</source>
        <translation>全部在 GPU 上</translation>
    </message>
    <message>
        <source>Partly in RAM</source>
        <translation>部分在内存中</translation>
    </message>
    <message>
        <source>On the CPU</source>
        <translation>在 CPU 上</translation>
    </message>
    <message>
        <source>Partly read from disk: slow</source>
        <translation>部分从磁盘读取：较慢</translation>
    </message>
    <message>
        <source>Won&apos;t run, or is too big by this much</source>
        <translation>无法运行，或超出这么多</translation>
    </message>
    <message>
        <source>Recommended</source>
        <translation>推荐</translation>
    </message>
    <message>
        <source>In the plan</source>
        <translation>当前方案</translation>
    </message>
    <message>
        <source>From the file&apos;s size</source>
        <translation>按文件大小估算</translation>
    </message>
    <message>
        <source>t/s</source>
        <translation>t/s</translation>
    </message>
    <message>
        <source>Quant</source>
        <translation>量化</translation>
    </message>
    <message>
        <source>{length} context</source>
        <translation>{length} 上下文</translation>
    </message>
</context>
<context>
    <name>GridTab</name>
    <message>
        <source>Grid</source>
        <translation>对比表</translation>
    </message>
    <message>
        <source>Stale: from the last good flags</source>
        <translation>已过时：基于上一次有效的参数</translation>
    </message>
    <message>
        <source>{done} of {count} exact…</source>
        <translation>已精确计算 {done}/{count}…</translation>
    </message>
    <message>
        <source>{count} rows are not exact. {reason}</source>
        <translation>有 {count} 行不是精确值。{reason}</translation>
    </message>
    <message>
        <source>This is the only quant here. Open the model&apos;s repository to compare the others.</source>
        <translation>这里只有这一个量化。打开模型的仓库即可对比其他量化。</translation>
    </message>
    <message>
        <source>Go to the plan</source>
        <translation>转到方案</translation>
    </message>
    <message>
        <source>Comparing the quants…</source>
        <translation>正在对比各量化…</translation>
    </message>
    <message>
        <source>This file has no grid</source>
        <translation>此文件没有对比表</translation>
    </message>
    <message>
        <source>This plan is for {runtime}. The Details tab shows how its memory grows.</source>
        <translation>此方案针对 {runtime}。“详情”页会显示其占用如何增长。</translation>
    </message>
    <message>
        <source>The grid is for llama.cpp&apos;s models</source>
        <translation>对比表只适用于 llama.cpp 的模型</translation>
    </message>
    <message>
        <source>Open a repository to see where each of its quants would run, and how fast, before any download.</source>
        <translation>打开一个仓库，无需下载即可查看每个量化会在哪里运行、速度多快。</translation>
    </message>
    <message>
        <source>Every quant, at every context length</source>
        <translation>每个量化，每种上下文长度</translation>
    </message>
</context>
<context>
    <name>GridTable</name>
    <message>
        <source>Quants by context length</source>
        <translation>按上下文长度对比量化</translation>
    </message>
</context>
<context>
    <name>Headline</name>
    <message>
        <source>GPU room for {count} users</source>
        <translation>GPU 可容纳 {count} 个用户</translation>
    </message>
    <message>
        <source>Room for {count} users</source>
        <translation>可容纳 {count} 个用户</translation>
    </message>
    <message>
        <source>{room}, ≈ {rate} tokens/s each</source>
        <translation>{room}，每人 ≈ {rate} tokens/s</translation>
    </message>
    <message>
        <source>{count} tokens of context</source>
        <translation>上下文 {count} token</translation>
    </message>
    <message>
        <source>{size} to spare on {device}</source>
        <translation>{device} 剩余 {size}</translation>
    </message>
    <message>
        <source>{size} of RAM to spare</source>
        <translation>内存剩余 {size}</translation>
    </message>
</context>
<context>
    <name>HubsPage</name>
    <message>
        <source>First hub</source>
        <translation>首选平台</translation>
    </message>
    <message>
        <source>Second hub</source>
        <translation>第二平台</translation>
    </message>
    <message>
        <source>Third hub</source>
        <translation>第三平台</translation>
    </message>
    <message>
        <source>Look for models on</source>
        <translation>查找模型的顺序</translation>
    </message>
    <message>
        <source>Hugging Face is tried last if it is not chosen.</source>
        <translation>如果未选择 Hugging Face，会最后尝试它。</translation>
    </message>
    <message>
        <source>Mirror</source>
        <translation>镜像</translation>
    </message>
    <message>
        <source>Token</source>
        <translation>访问令牌</translation>
    </message>
    <message>
        <source>Tokens go to the system&apos;s keyring. A login made with a hub&apos;s own tool is used too.</source>
        <translation>访问令牌保存在系统密钥环中。通过平台自带工具完成的登录同样有效。</translation>
    </message>
    <message>
        <source>{hub} mirror</source>
        <translation>{hub} 镜像</translation>
    </message>
    <message>
        <source>{hub} token</source>
        <translation>{hub} 访问令牌</translation>
    </message>
    <message>
        <source>Saved</source>
        <translation>已保存</translation>
    </message>
    <message>
        <source>Forget the {hub} token</source>
        <translation>清除 {hub} 访问令牌</translation>
    </message>
    <message>
        <source>Forget</source>
        <translation>清除</translation>
    </message>
    <message>
        <source>The mirror for {hub} is not an address.</source>
        <translation>{hub} 的镜像不是有效地址。</translation>
    </message>
    <message>
        <source>Write it like https://host, with no password.</source>
        <translation>请写成 https://host 这样的形式，不要带密码。</translation>
    </message>
</context>
<context>
    <name>Importing</name>
    <message>
        <source>There is no such file.</source>
        <translation>没有这个文件。</translation>
    </message>
    <message>
        <source>Check its path.</source>
        <translation>请检查路径。</translation>
    </message>
</context>
<context>
    <name>JobRow</name>
    <message>
        <source>Plan</source>
        <translation>规划</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>移出列表</translation>
    </message>
    <message>
        <source>Cancel, and delete the unfinished part</source>
        <translation>取消并删除未完成的部分</translation>
    </message>
    <message>
        <source>{done} of {total}</source>
        <translation>{done} / {total}</translation>
    </message>
    <message>
        <source>Downloaded</source>
        <translation>已下载</translation>
    </message>
    <message>
        <source>Waiting</source>
        <translation>等待中</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
</context>
<context>
    <name>Lanes</name>
    <message>
        <source>Layers by device</source>
        <translation>各设备上的层</translation>
    </message>
    <message>
        <source>Moved</source>
        <translation>已移出</translation>
    </message>
    <message>
        <source>output</source>
        <translation>输出层</translation>
    </message>
</context>
<context>
    <name>Layers</name>
    <message>
        <source>Each layer</source>
        <translation>逐层明细</translation>
    </message>
    <message>
        <source>List each layer</source>
        <translation>列出每一层</translation>
    </message>
    <message>
        <source>Layers</source>
        <translation>层</translation>
    </message>
    <message>
        <source>Layer</source>
        <translation>层</translation>
    </message>
    <message>
        <source>Device</source>
        <translation>设备</translation>
    </message>
    <message>
        <source>Cache</source>
        <translation>缓存</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>Moved</source>
        <translation>已移出</translation>
    </message>
    <message>
        <source>Cache, MiB</source>
        <translation>缓存 (MiB)</translation>
    </message>
    <message>
        <source>Full attention</source>
        <translation>全注意力</translation>
    </message>
    <message>
        <source>Sliding window</source>
        <translation>滑动窗口</translation>
    </message>
    <message>
        <source>Latent attention</source>
        <translation>潜在注意力</translation>
    </message>
    <message>
        <source>Recurrent state</source>
        <translation>循环状态</translation>
    </message>
    <message>
        <source>Attention and state</source>
        <translation>注意力和状态</translation>
    </message>
    <message>
        <source>Borrowed cache</source>
        <translation>共用缓存</translation>
    </message>
    <message>
        <source>{cache}, in {device}</source>
        <translation>{cache}，位于 {device}</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出层</translation>
    </message>
    <message>
        <source>{count} in {device}</source>
        <translation>{device}：{count} 层</translation>
    </message>
    <message>
        <source>{count} on {device}</source>
        <translation>{device}：{count} 层</translation>
    </message>
    <message>
        <source>{cache} in {count}</source>
        <translation>{cache}：{count} 层</translation>
    </message>
</context>
<context>
    <name>Legend</name>
    <message>
        <source>Legend</source>
        <translation>图例</translation>
    </message>
</context>
<context>
    <name>Library</name>
    <message>
        <source>Broken</source>
        <translation>已损坏</translation>
    </message>
    <message>
        <source>Projector</source>
        <translation>投影器</translation>
    </message>
    <message>
        <source>Draft</source>
        <translation>草稿模型</translation>
    </message>
    <message>
        <source>Adapter</source>
        <translation>适配器</translation>
    </message>
    <message>
        <source>Other</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>Downloads</source>
        <translation>下载</translation>
    </message>
    <message>
        <source>Your folders</source>
        <translation>你的文件夹</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Quant</source>
        <translation>量化</translation>
    </message>
    <message>
        <source>Params</source>
        <translation>参数量</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>Fit</source>
        <translation>能否装下</translation>
    </message>
    <message>
        <source>Origin</source>
        <translation>来源</translation>
    </message>
</context>
<context>
    <name>LibraryTab</name>
    <message>
        <source>Library</source>
        <translation>模型库</translation>
    </message>
    <message>
        <source>Show models from</source>
        <translation>按来源显示模型</translation>
    </message>
    <message>
        <source>Look again</source>
        <translation>重新扫描</translation>
    </message>
    <message>
        <source>All models</source>
        <translation>所有模型</translation>
    </message>
    <message>
        <source>Projectors, drafts</source>
        <translation>投影器、草稿模型</translation>
    </message>
    <message>
        <source>{count} models</source>
        <translation>{count} 个模型</translation>
    </message>
    <message>
        <source>{count} files</source>
        <translation>{count} 个文件</translation>
    </message>
    <message>
        <source>Reading headers, {count} to go</source>
        <translation>正在读取文件头，还剩 {count} 个</translation>
    </message>
    <message>
        <source>Judged with default flags and a context of 8k</source>
        <translation>按默认参数和 8k 上下文判断</translation>
    </message>
    <message>
        <source>No models on this computer yet</source>
        <translation>本机还没有模型</translation>
    </message>
    <message>
        <source>GGUFs that Hugging Face, ModelScope, llama.cpp, LM Studio, Ollama, Jan or Xinference has fetched show here by themselves. Add a folder for any others.</source>
        <translation>通过 Hugging Face、ModelScope、llama.cpp、LM Studio、Ollama、Jan 或 Xinference 下载的 GGUF 会自动显示在这里。其他模型请添加所在文件夹。</translation>
    </message>
    <message>
        <source>Looking for models…</source>
        <translation>正在查找模型…</translation>
    </message>
    <message>
        <source>Nothing matches</source>
        <translation>没有匹配项</translation>
    </message>
    <message>
        <source>Try fewer words, or another origin.</source>
        <translation>请减少关键词，或换一个来源。</translation>
    </message>
    <message>
        <source>has a projector</source>
        <translation>带投影器</translation>
    </message>
    <message>
        <source>Filter</source>
        <translation>筛选</translation>
    </message>
    <message>
        <source>Filter the library</source>
        <translation>筛选模型库</translation>
    </message>
    <message>
        <source>Add a folder…</source>
        <translation>添加文件夹…</translation>
    </message>
    <message>
        <source>Show its folder</source>
        <translation>打开所在文件夹</translation>
    </message>
    <message>
        <source>Plan</source>
        <translation>方案</translation>
    </message>
</context>
<context>
    <name>LibraryTable</name>
    <message>
        <source>Models on this computer</source>
        <translation>本机的模型</translation>
    </message>
    <message>
        <source>Sort by {column}</source>
        <translation>按{column}排序</translation>
    </message>
</context>
<context>
    <name>LogDialog</name>
    <message>
        <source>The report is copied. It holds no paths or keys.</source>
        <translation>报告已复制，其中不含路径或密钥。</translation>
    </message>
    <message>
        <source>llama-server&apos;s log</source>
        <translation>llama-server 的日志</translation>
    </message>
    <message>
        <source>It is kept in memory only, with any key left out.</source>
        <translation>日志只保存在内存中，且已去除密钥。</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Log</source>
        <translation>日志</translation>
    </message>
    <message>
        <source>Copy the log</source>
        <translation>复制日志</translation>
    </message>
    <message>
        <source>Copy report</source>
        <translation>复制报告</translation>
    </message>
</context>
<context>
    <name>MachineNotes</name>
    <message>
        <source>This is the reading from {count} s ago.</source>
        <translation>这是 {count} 秒前的读数。</translation>
    </message>
    <message>
        <source>Describe a GPU…</source>
        <translation>描述 GPU…</translation>
    </message>
    <message>
        <source>Planned as if the GPUs were idle.</source>
        <translation>已按 GPU 空闲来规划。</translation>
    </message>
    <message>
        <source>Planned as if some programs were closed.</source>
        <translation>已按部分程序关闭来规划。</translation>
    </message>
    <message>
        <source>Use live memory</source>
        <translation>使用实时占用</translation>
    </message>
    <message>
        <source>Plan as if idle</source>
        <translation>按空闲规划</translation>
    </message>
    <message>
        <source>{program} holds {size} of {device}.</source>
        <translation>{program} 占用了 {device} 的 {size}。</translation>
    </message>
    <message>
        <source>Other programs hold {size} of {device}.</source>
        <translation>其他程序占用了 {device} 的 {size}。</translation>
    </message>
</context>
<context>
    <name>Machines</name>
    <message>
        <source>Generates at {generate} and reads prompts at {prompt} of the usual</source>
        <translation>生成速度为通常的 {generate}，提示词处理速度为通常的 {prompt}</translation>
    </message>
</context>
<context>
    <name>MachinesTab</name>
    <message>
        <source>Machines</source>
        <translation>机器</translation>
    </message>
    <message>
        <source>Machine views</source>
        <translation>机器视图</translation>
    </message>
    <message>
        <source>This computer</source>
        <translation>本机</translation>
    </message>
    <message>
        <source>Profiles</source>
        <translation>配置</translation>
    </message>
    <message>
        <source>Workers</source>
        <translation>节点</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>对比</translation>
    </message>
</context>
<context>
    <name>ManualDialog</name>
    <message>
        <source>Manual</source>
        <translation>手册</translation>
    </message>
    <message>
        <source>In English. It is part of the app, and needs no network.</source>
        <translation>手册为英文，随应用附带，无需联网。</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Pages</source>
        <translation>页面列表</translation>
    </message>
    <message>
        <source>Page</source>
        <translation>页面</translation>
    </message>
</context>
<context>
    <name>Marks</name>
    <message>
        <source>GPU</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>Partial</source>
        <translation>部分</translation>
    </message>
    <message>
        <source>CPU</source>
        <translation>CPU</translation>
    </message>
    <message>
        <source>From disk</source>
        <translation>从磁盘读取</translation>
    </message>
    <message>
        <source>Won&apos;t run</source>
        <translation>无法运行</translation>
    </message>
</context>
<context>
    <name>MissingParts</name>
    <message>
        <source>Add {part}…</source>
        <translation>添加 {part}…</translation>
    </message>
    <message>
        <source>The missing parts are not counted.</source>
        <translation>缺少的组件未计入。</translation>
    </message>
</context>
<context>
    <name>ModeCard</name>
    <message>
        <source>{size} short</source>
        <translation>还差 {size}</translation>
    </message>
    <message>
        <source>Tight</source>
        <translation>紧张</translation>
    </message>
    <message>
        <source>Fits</source>
        <translation>装得下</translation>
    </message>
    <message>
        <source>Unknown</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>the same as full offload</source>
        <translation>与全部卸载到 GPU 相同</translation>
    </message>
    <message>
        <source>everything in RAM</source>
        <translation>全部在内存中</translation>
    </message>
    <message>
        <source>nothing needs to stay in RAM</source>
        <translation>无需留在内存中</translation>
    </message>
    <message>
        <source>some parts in RAM</source>
        <translation>部分组件在内存中</translation>
    </message>
    <message>
        <source>with {program}</source>
        <translation>使用 {program}</translation>
    </message>
    <message>
        <source>all {total} layers</source>
        <translation>全部 {total} 层</translation>
    </message>
    <message>
        <source>{count} of {total} layers</source>
        <translation>{total} 层中的 {count} 层</translation>
    </message>
    <message>
        <source>{layers}, with {size} of experts in RAM</source>
        <translation>{layers}，其中 {size} 专家权重在内存中</translation>
    </message>
    <message>
        <source>{layers}, with {size} of feed-forward weights in RAM</source>
        <translation>{layers}，其中 {size} 前馈权重在内存中</translation>
    </message>
    <message>
        <source>{layers}, with {size} of weights in RAM</source>
        <translation>{layers}，其中 {size} 权重在内存中</translation>
    </message>
</context>
<context>
    <name>ModelLine</name>
    <message>
        <source>Quality: {band}</source>
        <translation>质量：{band}</translation>
    </message>
    <message>
        <source>Of this quant and cache, against the same model unquantized.</source>
        <translation>此量化和缓存相对于同一模型未量化时的质量。</translation>
    </message>
    <message>
        <source>{count} parameters</source>
        <translation>{count} 参数</translation>
    </message>
</context>
<context>
    <name>Modes</name>
    <message>
        <source>Full offload</source>
        <translation>全部卸载到 GPU</translation>
    </message>
    <message>
        <source>Partial offload</source>
        <translation>部分卸载到 GPU</translation>
    </message>
    <message>
        <source>CPU only</source>
        <translation>仅 CPU</translation>
    </message>
    <message>
        <source>Assumptions…</source>
        <translation>前提假设…</translation>
    </message>
    <message>
        <source>Margin, overhead, and programs to plan without</source>
        <translation>余量、开销，以及规划时忽略的程序</translation>
    </message>
</context>
<context>
    <name>NeedLine</name>
    <message>
        <source>Get llama.cpp…</source>
        <translation>获取 llama.cpp…</translation>
    </message>
</context>
<context>
    <name>Notice</name>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
</context>
<context>
    <name>Opening</name>
    <message>
        <source>{name} is not where the command says, so this is the library&apos;s copy.</source>
        <translation>{name} 不在命令所指的位置，因此使用模型库中的副本。</translation>
    </message>
    <message>
        <source>Listing the files</source>
        <translation>正在列出文件</translation>
    </message>
    <message>
        <source>Reading the header</source>
        <translation>正在读取文件头</translation>
    </message>
</context>
<context>
    <name>OtherTrades</name>
    <message>
        <source>Other trades</source>
        <translation>其他取舍</translation>
    </message>
</context>
<context>
    <name>Page</name>
    <message>
        <source>Browse for: {setting}</source>
        <translation>浏览：{setting}</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>浏览…</translation>
    </message>
</context>
<context>
    <name>PlanNotes</name>
    <message>
        <source>vLLM would reserve {size} of cache: {tokens} tokens, or {count} full-length sequences.</source>
        <translation>vLLM 会预留 {size} 缓存：{tokens} token，即 {count} 条完整长度的序列。</translation>
    </message>
    <message>
        <source>Add it</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Leave it out</source>
        <translation>不使用</translation>
    </message>
</context>
<context>
    <name>PlanTab</name>
    <message>
        <source>Plan</source>
        <translation>方案</translation>
    </message>
</context>
<context>
    <name>Planning</name>
    <message>
        <source>These flags are already the best.</source>
        <translation>当前参数已是最佳。</translation>
    </message>
</context>
<context>
    <name>Plot</name>
    <message>
        <source>Memory against context</source>
        <translation>占用随上下文的变化</translation>
    </message>
    <message>
        <source>Memory against image size</source>
        <translation>占用随图像尺寸的变化</translation>
    </message>
    <message>
        <source>With these flags, no other size can be planned.</source>
        <translation>在当前参数下无法规划其他大小。</translation>
    </message>
    <message>
        <source>The plan&apos;s placement is held as it is. Point at a chart, or use the arrow keys, to read it.</source>
        <translation>方案的分配方式保持不变。将鼠标移到图表上或使用方向键即可读数。</translation>
    </message>
</context>
<context>
    <name>ProfileDialog</name>
    <message>
        <source>Edit the profile</source>
        <translation>编辑配置</translation>
    </message>
    <message>
        <source>New profile</source>
        <translation>新建配置</translation>
    </message>
    <message>
        <source>Give each GPU&apos;s name or size, as in 2x 3090 + 16 GB, or none for a computer without.</source>
        <translation>请输入每块 GPU 的型号或显存容量，如 2x 3090 + 16 GB；没有 GPU 则不填。</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Workstation</source>
        <translation>工作站</translation>
    </message>
    <message>
        <source>Backend</source>
        <translation>后端</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>GB/s; known for a named GPU</source>
        <translation>GB/s；已知型号可不填</translation>
    </message>
    <message>
        <source>GB/s; typical if empty</source>
        <translation>GB/s；留空则取典型值</translation>
    </message>
    <message>
        <source>As in 4x8; the card&apos;s own if empty</source>
        <translation>例如 4x8；留空则用显卡自身的规格</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>GPUs</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>Free RAM</source>
        <translation>可用内存</translation>
    </message>
    <message>
        <source>System</source>
        <translation>系统</translation>
    </message>
    <message>
        <source>GPU bandwidth</source>
        <translation>显存带宽</translation>
    </message>
    <message>
        <source>RAM bandwidth</source>
        <translation>内存带宽</translation>
    </message>
    <message>
        <source>PCIe link</source>
        <translation>PCIe 链路</translation>
    </message>
</context>
<context>
    <name>ProfilesPage</name>
    <message>
        <source>No profiles yet</source>
        <translation>还没有配置</translation>
    </message>
    <message>
        <source>A profile describes a computer that you have elsewhere, or mean to buy or rent.</source>
        <translation>配置用来描述你在别处的电脑，或打算购买、租用的电脑。</translation>
    </message>
    <message>
        <source>Machines to plan for, with all their GPUs idle.</source>
        <translation>可供规划的机器，其 GPU 均视为空闲。</translation>
    </message>
    <message>
        <source>New profile…</source>
        <translation>新建配置…</translation>
    </message>
    <message>
        <source>Plan for it</source>
        <translation>按此规划</translation>
    </message>
    <message>
        <source>Plan for {name}</source>
        <translation>为 {name} 规划</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>Edit {name}</source>
        <translation>编辑 {name}</translation>
    </message>
    <message>
        <source>More for {name}</source>
        <translation>{name} 的更多操作</translation>
    </message>
    <message>
        <source>Calibrate…</source>
        <translation>校准…</translation>
    </message>
    <message>
        <source>Forget the calibration</source>
        <translation>清除校准</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Removed {name}.</source>
        <translation>已移除 {name}。</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
</context>
<context>
    <name>Program</name>
    <message>
        <source>The program that will run the model</source>
        <translation>用来运行模型的程序</translation>
    </message>
    <message>
        <source>For {program}</source>
        <translation>用于 {program}</translation>
    </message>
</context>
<context>
    <name>ProgramsPage</name>
    <message>
        <source>llama.cpp build</source>
        <translation>llama.cpp 版本</translation>
    </message>
    <message>
        <source>The installed one, else {build}</source>
        <translation>已安装的版本，否则为 {build}</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Built-in</source>
        <translation>内置</translation>
    </message>
    <message>
        <source>Engine</source>
        <translation>引擎</translation>
    </message>
    <message>
        <source>Planning needs neither: llama-server runs a plan, and gguf-parser gives a second opinion.</source>
        <translation>规划不依赖这两者：llama-server 用于运行方案，gguf-parser 用于对照估算。</translation>
    </message>
    <message>
        <source>Found: {path}</source>
        <translation>已找到：{path}</translation>
    </message>
    <message>
        <source>Not found</source>
        <translation>未找到</translation>
    </message>
    <message>
        <source>That is not a build number.</source>
        <translation>这不是有效的版本号。</translation>
    </message>
    <message>
        <source>Write it like {build}.</source>
        <translation>请写成 {build} 这样的格式。</translation>
    </message>
</context>
<context>
    <name>PurposeButton</name>
    <message>
        <source>Users at once</source>
        <translation>并发用户数</translation>
    </message>
    <message>
        <source>1 user</source>
        <translation>1 个用户</translation>
    </message>
    <message>
        <source>{count} users</source>
        <translation>{count} 个用户</translation>
    </message>
    <message>
        <source>Purpose: {purpose}</source>
        <translation>用途：{purpose}</translation>
    </message>
    <message>
        <source>What the model is for. {summary}</source>
        <translation>模型的用途。{summary}</translation>
    </message>
</context>
<context>
    <name>QuantPlot</name>
    <message>
        <source>Quality against speed</source>
        <translation>质量与速度对比</translation>
    </message>
</context>
<context>
    <name>RamField</name>
    <message>
        <source>That computer&apos;s own</source>
        <translation>按该电脑自身的配置</translation>
    </message>
    <message>
        <source>As on this computer</source>
        <translation>与本机相同</translation>
    </message>
</context>
<context>
    <name>Remedies</name>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Add token</source>
        <translation>添加访问令牌</translation>
    </message>
</context>
<context>
    <name>ReplaceDialog</name>
    <message>
        <source>Replace {name}?</source>
        <translation>要替换 {name} 吗？</translation>
    </message>
    <message>
        <source>All that it has now will be lost, its comments too.</source>
        <translation>其现有内容将全部丢失，包括注释。</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>替换</translation>
    </message>
</context>
<context>
    <name>RepositoryPanel</name>
    <message>
        <source>Gated</source>
        <translation>需授权</translation>
    </message>
    <message>
        <source>Cached copy</source>
        <translation>缓存副本</translation>
    </message>
    <message>
        <source>Quants</source>
        <translation>量化</translation>
    </message>
    <message>
        <source>Download</source>
        <translation>下载</translation>
    </message>
    <message>
        <source>~ Judged from the file&apos;s size, until it is opened.</source>
        <translation>~ 打开之前按文件大小判断。</translation>
    </message>
    <message>
        <source>From {model}</source>
        <translation>源自 {model}</translation>
    </message>
    <message>
        <source>GGUF conversions</source>
        <translation>GGUF 版本</translation>
    </message>
    <message>
        <source>No GGUF files here</source>
        <translation>这里没有 GGUF 文件</translation>
    </message>
    <message>
        <source>at {tokens} context</source>
        <translation>按 {tokens} 上下文</translation>
    </message>
    <message>
        <source>Projector</source>
        <translation>投影器</translation>
    </message>
    <message>
        <source>Draft</source>
        <translation>草稿模型</translation>
    </message>
    <message>
        <source>Adapter</source>
        <translation>适配器</translation>
    </message>
    <message>
        <source>Imatrix</source>
        <translation>重要性矩阵</translation>
    </message>
    <message>
        <source>Other</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>{count} shards</source>
        <translation>{count} 个分片</translation>
    </message>
    <message>
        <source>Judged from the file&apos;s size, until it is opened.</source>
        <translation>打开之前按文件大小判断。</translation>
    </message>
    <message>
        <source>Downloaded</source>
        <translation>已下载</translation>
    </message>
    <message>
        <source>{rate} t/s</source>
        <translation>{rate} t/s</translation>
    </message>
    <message>
        <source>Incomplete</source>
        <translation>不完整</translation>
    </message>
    <message>
        <source>Download {size}</source>
        <translation>下载 {size}</translation>
    </message>
</context>
<context>
    <name>Result</name>
    <message>
        <source>Stale: from the last good flags</source>
        <translation>已过时：基于上一次有效的参数</translation>
    </message>
    <message>
        <source>Finding the best flags</source>
        <translation>正在查找最佳参数</translation>
    </message>
    <message>
        <source>Planning</source>
        <translation>正在规划</translation>
    </message>
</context>
<context>
    <name>Results</name>
    <message>
        <source>Results</source>
        <translation>搜索结果</translation>
    </message>
    <message>
        <source>More results</source>
        <translation>更多结果</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近使用</translation>
    </message>
    <message>
        <source>Searching…</source>
        <translation>正在搜索…</translation>
    </message>
    <message>
        <source>No GGUF model matches “{words}”. Try fewer words, or another hub.</source>
        <translation>没有与“{words}”匹配的 GGUF 模型。请减少关键词，或换一个模型平台。</translation>
    </message>
    <message>
        <source>Try “qwen3 32b”, owner/repo:Q4_K_M, or a whole llama-server command.</source>
        <translation>试试“qwen3 32b”、owner/repo:Q4_K_M，或一条完整的 llama-server 命令。</translation>
    </message>
    <message>
        <source>Gated</source>
        <translation>需授权</translation>
    </message>
    <message>
        <source>{count} downloads</source>
        <translation>{count} 次下载</translation>
    </message>
</context>
<context>
    <name>RpcPanel</name>
    <message>
        <source>Across computers</source>
        <translation>跨电脑运行</translation>
    </message>
    <message>
        <source>Show the plan</source>
        <translation>查看方案</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Stop using RPC</source>
        <translation>停止使用 RPC</translation>
    </message>
    <message>
        <source>Each needs the same llama.cpp build, made with -DGGML_RPC=ON.</source>
        <translation>每台都需要相同版本的 llama.cpp，且用 -DGGML_RPC=ON 编译。</translation>
    </message>
    <message>
        <source>First, on {name}</source>
        <translation>首先，在 {name} 上</translation>
    </message>
    <message>
        <source>Then, on {name}</source>
        <translation>然后，在 {name} 上</translation>
    </message>
    <message>
        <source>Then, here</source>
        <translation>然后，在本机上</translation>
    </message>
    <message>
        <source>Copy the command: {caption}</source>
        <translation>复制命令：{caption}</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Copied.</source>
        <translation>已复制。</translation>
    </message>
</context>
<context>
    <name>RunRow</name>
    <message>
        <source>Loading</source>
        <translation>正在加载</translation>
    </message>
    <message>
        <source>Open chat</source>
        <translation>打开聊天</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>移出列表</translation>
    </message>
    <message>
        <source>Copy the API address</source>
        <translation>复制 API 地址</translation>
    </message>
    <message>
        <source>Test speed</source>
        <translation>测试速度</translation>
    </message>
    <message>
        <source>A few seconds of work, from which later plans learn this computer&apos;s speed</source>
        <translation>只需几秒，之后的方案会据此掌握本机的速度</translation>
    </message>
    <message>
        <source>Log</source>
        <translation>日志</translation>
    </message>
    <message>
        <source>Copy report</source>
        <translation>复制报告</translation>
    </message>
    <message>
        <source>The build, the hardware and both sets of figures, with no paths or keys</source>
        <translation>构建、硬件以及两组数值，不含路径或密钥</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Not started</source>
        <translation>未启动</translation>
    </message>
    <message>
        <source>Testing the speed…</source>
        <translation>正在测试速度…</translation>
    </message>
    <message>
        <source>{rate} tokens/s</source>
        <translation>{rate} token/s</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>{measured} of {device}, planned {planned}</source>
        <translation>{device} 占用 {measured}，规划值 {planned}</translation>
    </message>
    <message>
        <source>the GPUs</source>
        <translation>各 GPU</translation>
    </message>
    <message>
        <source>Its download was stopped.</source>
        <translation>下载已停止。</translation>
    </message>
    <message>
        <source>Carry on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Use a free port</source>
        <translation>改用空闲端口</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Run again</source>
        <translation>再次运行</translation>
    </message>
    <message>
        <source>Other ways to get it…</source>
        <translation>其他获取方式…</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>Show why</source>
        <translation>查看原因</translation>
    </message>
    <message>
        <source>No browser could be opened. The chat is at {address}.</source>
        <translation>无法打开浏览器。聊天页面位于 {address}。</translation>
    </message>
    <message>
        <source>The API address is copied.</source>
        <translation>API 地址已复制。</translation>
    </message>
</context>
<context>
    <name>RunsStrip</name>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
</context>
<context>
    <name>Searching</name>
    <message>
        <source>That looks like a key, or a piece of a script, so it was not sent to a hub.</source>
        <translation>这看起来像密钥或脚本片段，因此未发送到模型平台。</translation>
    </message>
    <message>
        <source>Give a few words, a link, a path or a whole command. Tokens go in Settings.</source>
        <translation>请输入几个关键词、链接、路径或完整命令。访问令牌请填在设置中。</translation>
    </message>
</context>
<context>
    <name>Sentences</name>
    <message>
        <source>flash attention</source>
        <translation>开启 Flash Attention，</translation>
    </message>
    <message>
        <source>a {type} cache</source>
        <translation>改用 {type} 缓存，</translation>
    </message>
    <message>
        <source>one slot, for one request at a time,</source>
        <translation>只用一个槽位（一次处理一个请求），</translation>
    </message>
    <message>
        <source>the projector on the CPU</source>
        <translation>把投影器放到 CPU 上，</translation>
    </message>
    <message>
        <source>wholly on the GPUs</source>
        <translation>完全放在 GPU 上</translation>
    </message>
    <message>
        <source>in RAM with the margin free</source>
        <translation>在保留余量的前提下放入内存</translation>
    </message>
    <message>
        <source>The grid is for text models in GGUF.</source>
        <translation>对比表只适用于 GGUF 文本模型。</translation>
    </message>
    <message>
        <source>Open a GGUF repository or folder.</source>
        <translation>请打开 GGUF 仓库或文件夹。</translation>
    </message>
    <message>
        <source>Speed assumes a wired 1 Gbit/s network to each RPC device.</source>
        <translation>速度按各 RPC 设备均使用 1 Gbit/s 有线网络估算。</translation>
    </message>
    <message>
        <source>Speed leaves out what drafting gains, which depends on the text.</source>
        <translation>速度未计入草稿模型带来的提升，它取决于文本内容。</translation>
    </message>
    <message>
        <source>Speed assumes that the GPUs share each layer evenly, over PCI Express.</source>
        <translation>速度按各 GPU 通过 PCI Express 平均分担每一层估算。</translation>
    </message>
    <message>
        <source>That text holds no llama-bench result.</source>
        <translation>这段文本中没有 llama-bench 的结果。</translation>
    </message>
    <message>
        <source>Run llama-bench -m MODEL, and paste its table with the heading row.</source>
        <translation>请运行 llama-bench -m MODEL，并连同表头一起粘贴其表格。</translation>
    </message>
    <message>
        <source>Projector</source>
        <translation>投影器</translation>
    </message>
    <message>
        <source>Draft model</source>
        <translation>草稿模型</translation>
    </message>
    <message>
        <source>Adapters</source>
        <translation>适配器</translation>
    </message>
    <message>
        <source>Control vectors</source>
        <translation>控制向量</translation>
    </message>
    <message>
        <source>Largest image</source>
        <translation>最大图像</translation>
    </message>
    <message>
        <source>Prompt cache</source>
        <translation>提示词缓存</translation>
    </message>
    <message>
        <source>Checkpoints</source>
        <translation>检查点</translation>
    </message>
    <message>
        <source>Images</source>
        <translation>图像</translation>
    </message>
    <message>
        <source>Diffusion model</source>
        <translation>扩散模型</translation>
    </message>
    <message>
        <source>Text encoder</source>
        <translation>文本编码器</translation>
    </message>
    <message>
        <source>CLIP-L text encoder</source>
        <translation>CLIP-L 文本编码器</translation>
    </message>
    <message>
        <source>CLIP-G text encoder</source>
        <translation>CLIP-G 文本编码器</translation>
    </message>
    <message>
        <source>T5-XXL text encoder</source>
        <translation>T5-XXL 文本编码器</translation>
    </message>
    <message>
        <source>Upscaler</source>
        <translation>放大模型</translation>
    </message>
    <message>
        <source>Vision and audio</source>
        <translation>视觉和音频</translation>
    </message>
    <message>
        <source>The rest of vLLM&apos;s cache pool</source>
        <translation>vLLM 缓存池的其余部分</translation>
    </message>
    <message>
        <source>Reading header</source>
        <translation>正在读取文件头</translation>
    </message>
    <message>
        <source>Reading header, shard {number} of {count}</source>
        <translation>正在读取文件头（分片 {number}/{count}）</translation>
    </message>
    <message>
        <source>Reading the model&apos;s configuration</source>
        <translation>正在读取模型配置</translation>
    </message>
    <message>
        <source>Asking the workers</source>
        <translation>正在询问节点</translation>
    </message>
    <message>
        <source>Checking {name}</source>
        <translation>正在校验 {name}</translation>
    </message>
    <message>
        <source>Waiting for another download of {name}</source>
        <translation>正在等待 {name} 的另一个下载任务</translation>
    </message>
    <message>
        <source>All-round</source>
        <translation>通用</translation>
    </message>
    <message>
        <source>For code</source>
        <translation>编程</translation>
    </message>
    <message>
        <source>Quick</source>
        <translation>快速</translation>
    </message>
    <message>
        <source>Larger, with experts in RAM</source>
        <translation>更大，专家放在内存中</translation>
    </message>
    <message>
        <source>Reads images</source>
        <translation>图像理解</translation>
    </message>
    <message>
        <source>Reasoning</source>
        <translation>推理</translation>
    </message>
    <message>
        <source>No quant was named, so this is {quant}, of the {count} there.</source>
        <translation>未指定量化，因此从 {count} 个中选用了 {quant}。</translation>
    </message>
    <message>
        <source>These tensors are not understood, so the context and compute figures are rough: {names}.</source>
        <translation>以下张量无法识别，因此上下文和计算的数值只是粗估：{names}。</translation>
    </message>
    <message>
        <source>The header fits no known layout, so compute is that of a plain transformer of the same size.</source>
        <translation>文件头不符合任何已知结构，因此计算缓冲区按同等大小的普通 Transformer 估算。</translation>
    </message>
    <message>
        <source>-sm {mode} is planned by shares, and has not been checked against llama.cpp.</source>
        <translation>-sm {mode} 按比例规划，尚未与 llama.cpp 核对。</translation>
    </message>
    <message>
        <source>Finish its download, or download it again.</source>
        <translation>请完成下载，或重新下载。</translation>
    </message>
    <message>
        <source>That result is for a mixture of experts or a filled cache, so its speed depends on the model&apos;s shape.</source>
        <translation>该结果来自混合专家模型或已填充的缓存，其速度取决于模型结构。</translation>
    </message>
    <message>
        <source>Open the model that was measured, or paste a plain result for a dense model.</source>
        <translation>请打开所测的模型，或粘贴稠密模型的普通结果。</translation>
    </message>
    <message>
        <source>Check that it was measured on this machine, and that its GPUs are named rightly.</source>
        <translation>请确认它是在此机器上测得的，且 GPU 型号填写正确。</translation>
    </message>
    <message>
        <source>vLLM needs all its share of {device} to be free: use --gpu-memory-utilization {share}.</source>
        <translation>vLLM 要求它在 {device} 上的份额全部空闲：请使用 --gpu-memory-utilization {share}。</translation>
    </message>
    <message>
        <source>The activations of the vision and audio parts are not counted.</source>
        <translation>未计入视觉和音频部分的激活值。</translation>
    </message>
    <message>
        <source>Its header does not say which layers use the sliding window, so all are given a full cache.</source>
        <translation>文件头未说明哪些层使用滑动窗口，因此所有层都按完整缓存计算。</translation>
    </message>
    <message>
        <source>{quant} is left out: llama.cpp would not run it as a model with these flags.</source>
        <translation>已略过 {quant}：在这些参数下 llama.cpp 无法把它作为模型运行。</translation>
    </message>
    <message>
        <source>Open a diffusion model, and add this file with {flag}.</source>
        <translation>请打开一个扩散模型，再用 {flag} 添加此文件。</translation>
    </message>
    <message>
        <source>This file&apos;s tensors were reshaped for ComfyUI, and stable-diffusion.cpp may refuse them.</source>
        <translation>此文件的张量为 ComfyUI 改变过形状，stable-diffusion.cpp 可能拒绝加载。</translation>
    </message>
    <message>
        <source>Only the weights are counted: there is no config.json that describes the layers and their cache.</source>
        <translation>只计入了权重：没有描述各层及其缓存的 config.json。</translation>
    </message>
    <message>
        <source>Use more GPUs or a smaller model.</source>
        <translation>请使用更多 GPU 或更小的模型。</translation>
    </message>
    <message>
        <source>{name} is not a GGUF file.</source>
        <translation>{name} 不是 GGUF 文件。</translation>
    </message>
    <message>
        <source>Choose a .gguf file, or a model&apos;s folder.</source>
        <translation>请选择 .gguf 文件或模型文件夹。</translation>
    </message>
    <message>
        <source>{name} is empty.</source>
        <translation>{name} 是空的。</translation>
    </message>
    <message>
        <source>Download it again.</source>
        <translation>请重新下载。</translation>
    </message>
    <message>
        <source>{name} is a Git LFS pointer: the weights were never fetched.</source>
        <translation>{name} 是 Git LFS 指针：权重并未下载。</translation>
    </message>
    <message>
        <source>Run `git lfs pull` in its repository, or open it on its hub.</source>
        <translation>请在其仓库中运行 `git lfs pull`，或从模型平台打开。</translation>
    </message>
    <message>
        <source>{name} is a saved web page, not a model.</source>
        <translation>{name} 是保存下来的网页，不是模型。</translation>
    </message>
    <message>
        <source>Paste the page&apos;s address here, or use its download link.</source>
        <translation>请在此粘贴该网页的地址，或使用其下载链接。</translation>
    </message>
    <message>
        <source>{name} is in the old GGML format, which llama.cpp no longer loads.</source>
        <translation>{name} 是旧的 GGML 格式，llama.cpp 已不再支持。</translation>
    </message>
    <message>
        <source>Look for a GGUF of the same model.</source>
        <translation>请查找同一模型的 GGUF 版本。</translation>
    </message>
    <message>
        <source>{name} is an archive or a PyTorch file, not a GGUF.</source>
        <translation>{name} 是压缩包或 PyTorch 文件，不是 GGUF。</translation>
    </message>
    <message>
        <source>Unpack it, or open the model&apos;s folder.</source>
        <translation>请先解压，或打开模型文件夹。</translation>
    </message>
    <message>
        <source>{name} starts with zeros, as a download does before its first part arrives.</source>
        <translation>{name} 开头全是零，像是还没下载到开头部分的文件。</translation>
    </message>
    <message>
        <source>Let the download finish, or download it again.</source>
        <translation>请等待下载完成，或重新下载。</translation>
    </message>
    <message>
        <source>{name} ends inside its header.</source>
        <translation>{name} 的文件头不完整。</translation>
    </message>
    <message>
        <source>Its download was cut short: download it again.</source>
        <translation>下载曾被中断：请重新下载。</translation>
    </message>
    <message>
        <source>{name} has a damaged header: {reason}.</source>
        <translation>{name} 的文件头已损坏：{reason}。</translation>
    </message>
    <message>
        <source>The file is probably damaged: download it again.</source>
        <translation>文件可能已损坏：请重新下载。</translation>
    </message>
    <message>
        <source>All the shards must be in one folder, under their own names.</source>
        <translation>所有分片必须放在同一文件夹中，并保持原文件名。</translation>
    </message>
    <message>
        <source>{path} does not exist.</source>
        <translation>{path} 不存在。</translation>
    </message>
    <message>
        <source>Check the path.</source>
        <translation>请检查路径。</translation>
    </message>
    <message>
        <source>Check its permissions and its disk.</source>
        <translation>请检查其权限和所在磁盘。</translation>
    </message>
    <message>
        <source>Check its permissions.</source>
        <translation>请检查其权限。</translation>
    </message>
    <message>
        <source>Search for a GGUF conversion of the model.</source>
        <translation>请搜索该模型的 GGUF 版本。</translation>
    </message>
    <message>
        <source>Give a file, a folder, owner/repo:QUANT, hf://owner/repo/file.gguf, ollama://name:tag or an address.</source>
        <translation>请输入文件、文件夹、owner/repo:QUANT、hf://owner/repo/file.gguf、ollama://name:tag 或网址。</translation>
    </message>
    <message>
        <source>{name} is GGUF version 1, which llama.cpp no longer loads.</source>
        <translation>{name} 是 GGUF 第 1 版，llama.cpp 已不再支持。</translation>
    </message>
    <message>
        <source>Look for a newer conversion of the model.</source>
        <translation>请查找该模型较新的转换版本。</translation>
    </message>
    <message>
        <source>{path} does not exist on {host}.</source>
        <translation>{host} 上不存在 {path}。</translation>
    </message>
    <message>
        <source>Could not read {path} on {host}: {reason}.</source>
        <translation>无法读取 {host} 上的 {path}：{reason}。</translation>
    </message>
    <message>
        <source>Check the path, write owner/repo:QUANT, or search for it.</source>
        <translation>请检查路径，或写成 owner/repo:QUANT，或直接搜索。</translation>
    </message>
    <message>
        <source>{repository} is gated on {hub}, and no token was found.</source>
        <translation>{repository} 在 {hub} 上需要授权，但未找到访问令牌。</translation>
    </message>
    <message>
        <source>add a token in the settings or set {variable}</source>
        <translation>在设置中添加访问令牌，或设置 {variable}</translation>
    </message>
    <message>
        <source>{repository} is gated or private on {hub}, and your token has no access to it.</source>
        <translation>{repository} 在 {hub} 上需要授权或是私有仓库，你的访问令牌无权访问。</translation>
    </message>
    <message>
        <source>Accept its terms at {page} and wait for approval, or add a token that may read it.</source>
        <translation>请在 {page} 接受其条款并等待批准，或添加有读取权限的访问令牌。</translation>
    </message>
    <message>
        <source>{hub} refuses your token.</source>
        <translation>{hub} 拒绝了你的访问令牌。</translation>
    </message>
    <message>
        <source>{repository} was not found on {hub}.</source>
        <translation>在 {hub} 上未找到 {repository}。</translation>
    </message>
    <message>
        <source>{path} was not found in {repository} on {hub}.</source>
        <translation>在 {hub} 的 {repository} 中未找到 {path}。</translation>
    </message>
    <message>
        <source>The revision {revision} of {repository} was not found on {hub}.</source>
        <translation>在 {hub} 上未找到 {repository} 的版本 {revision}。</translation>
    </message>
    <message>
        <source>Check the branch, tag or commit at {page}, or leave it out.</source>
        <translation>请在 {page} 核对分支、标签或提交，或者不指定。</translation>
    </message>
    <message>
        <source>Check the name and the tag at {page}.</source>
        <translation>请在 {page} 核对名称和标签。</translation>
    </message>
    <message>
        <source>{hub} ({host}) is failing with HTTP {status}.</source>
        <translation>{hub}（{host}）出错：HTTP {status}。</translation>
    </message>
    <message>
        <source>Try again later, or use another hub.</source>
        <translation>请稍后重试，或换一个模型平台。</translation>
    </message>
    <message>
        <source>Hugging Face is offline: HF_HUB_OFFLINE is set.</source>
        <translation>Hugging Face 处于离线模式：已设置 HF_HUB_OFFLINE。</translation>
    </message>
    <message>
        <source>Unset it to go online.</source>
        <translation>取消该设置即可联网。</translation>
    </message>
    <message>
        <source>Could not reach {host}: it is down, or this computer is offline.</source>
        <translation>无法连接 {host}：对方已宕机，或本机处于离线状态。</translation>
    </message>
    <message>
        <source>Check your connection and proxy settings, or use a mirror.</source>
        <translation>请检查网络和代理设置，或使用镜像。</translation>
    </message>
    <message>
        <source>{host} did not answer in time.</source>
        <translation>{host} 响应超时。</translation>
    </message>
    <message>
        <source>Try again, or use a mirror or another hub.</source>
        <translation>请重试，或改用镜像或其他模型平台。</translation>
    </message>
    <message>
        <source>The connection to {host} broke off.</source>
        <translation>与 {host} 的连接已中断。</translation>
    </message>
    <message>
        <source>Try again.</source>
        <translation>请重试。</translation>
    </message>
    <message>
        <source>{host} is rate-limiting this computer: too many requests.</source>
        <translation>请求过多，{host} 正在对本机限流。</translation>
    </message>
    <message>
        <source>in a few minutes</source>
        <translation>过几分钟</translation>
    </message>
    <message>
        <source>The certificate of {host} is not trusted.</source>
        <translation>{host} 的证书不受信任。</translation>
    </message>
    <message>
        <source>If your network re-signs traffic, add its authority to the system&apos;s store or to SSL_CERT_FILE.</source>
        <translation>如果你的网络会对流量重新签名，请把其根证书加入系统证书库或 SSL_CERT_FILE。</translation>
    </message>
    <message>
        <source>The proxy refused to connect to {host}.</source>
        <translation>代理拒绝连接 {host}。</translation>
    </message>
    <message>
        <source>Check https_proxy and its password.</source>
        <translation>请检查 https_proxy 及其密码。</translation>
    </message>
    <message>
        <source>Its compute figure for RAM is twice ours: a build with BLAS counts that one buffer twice in a dry run.</source>
        <translation>它给出的内存计算缓冲区是我们的两倍：带 BLAS 的版本在试运行时会把这个缓冲区算两次。</translation>
    </message>
    <message>
        <source>This is the cached copy from the last look.</source>
        <translation>这是上次访问时缓存的副本。</translation>
    </message>
    <message>
        <source>The server is slow to answer.</source>
        <translation>服务器响应缓慢。</translation>
    </message>
    <message>
        <source>Check the address.</source>
        <translation>请检查地址。</translation>
    </message>
    <message>
        <source>That is not a token: it has spaces or odd characters.</source>
        <translation>这不是访问令牌：其中含有空格或异常字符。</translation>
    </message>
    <message>
        <source>Copy it again.</source>
        <translation>请重新复制。</translation>
    </message>
    <message>
        <source>The download needs {needed} of disk space, and {folder} has {free} free.</source>
        <translation>下载需要 {needed} 磁盘空间，而 {folder} 只有 {free} 可用。</translation>
    </message>
    <message>
        <source>Make room, or choose another folder or a smaller quant.</source>
        <translation>请清理空间，或选择其他文件夹或更小的量化。</translation>
    </message>
    <message>
        <source>The disk is full, or takes no file as large as {name}.</source>
        <translation>磁盘已满，或不支持 {name} 这么大的文件。</translation>
    </message>
    <message>
        <source>Make room and resume: what has arrived is kept.</source>
        <translation>请清理空间后继续：已下载的部分会保留。</translation>
    </message>
    <message>
        <source>Could not write the model&apos;s header to a temporary file: {reason}.</source>
        <translation>无法把模型文件头写入临时文件：{reason}。</translation>
    </message>
    <message>
        <source>Choose a folder that you can write to.</source>
        <translation>请选择有写入权限的文件夹。</translation>
    </message>
    <message>
        <source>This user may not query the NVIDIA driver</source>
        <translation>当前用户无权查询 NVIDIA 驱动</translation>
    </message>
    <message>
        <source>The NVIDIA driver is installed but not loaded</source>
        <translation>NVIDIA 驱动已安装但未加载</translation>
    </message>
    <message>
        <source>The NVIDIA driver and its library have a version mismatch, as after an update</source>
        <translation>NVIDIA 驱动与其库的版本不一致（常见于更新之后）</translation>
    </message>
    <message>
        <source>The NVIDIA driver did not start (NVML error {code})</source>
        <translation>NVIDIA 驱动未能启动（NVML 错误 {code}）</translation>
    </message>
    <message>
        <source>Check the permissions of /dev/nvidia*</source>
        <translation>请检查 /dev/nvidia* 的权限</translation>
    </message>
    <message>
        <source>It gives about {rate} tokens/s, the first after {wait} s.</source>
        <translation>速度约为 {rate} token/s，首个 token 需 {wait} 秒。</translation>
    </message>
    <message>
        <source>Load it or restart the computer</source>
        <translation>请加载驱动或重启电脑</translation>
    </message>
    <message>
        <source>Restart the computer</source>
        <translation>请重启电脑</translation>
    </message>
    <message>
        <source>Running needs llama.cpp. Its {build} build suits this computer.</source>
        <translation>运行需要 llama.cpp，其 {build} 构建适合本机。</translation>
    </message>
    <message>
        <source>Runs slowly: {size} of weights are paged from disk, for lack of RAM.</source>
        <translation>运行缓慢：内存不足，{size} 权重需从磁盘换入。</translation>
    </message>
    <message>
        <source>That is on top of dropping {flags}.</source>
        <translation>这是在去掉 {flags} 之后的额外收益。</translation>
    </message>
    <message>
        <source>The repository&apos;s projector is left out.</source>
        <translation>未使用仓库中的投影器。</translation>
    </message>
    <message>
        <source>The router&apos;s command has a line break, which a presets file cannot hold.</source>
        <translation>路由器的命令含有换行，预设文件无法保存。</translation>
    </message>
    <message>
        <source>Try nvidia-smi</source>
        <translation>请试试 nvidia-smi</translation>
    </message>
    <message>
        <source>Windows may hide that by spilling into RAM, and run many times slower.</source>
        <translation>Windows 可能改用内存来掩盖这一点，速度会慢上许多倍。</translation>
    </message>
    <message>
        <source>With -ub {size} long prompts are read {factor:.1f} times as fast.</source>
        <translation>使用 -ub {size}，读取长提示词的速度可达 {factor:.1f} 倍。</translation>
    </message>
    <message>
        <source>With YaRN each user gets {count:,} tokens, at some loss of quality.</source>
        <translation>使用 YaRN，每个用户可得 {count:,} token，但质量有所下降。</translation>
    </message>
    <message>
        <source>With a longer micro-batch an input can have {count:,} tokens.</source>
        <translation>增大微批后，单条输入可达 {count:,} token。</translation>
    </message>
    <message>
        <source>With llama.cpp itself a turn is {factor:.1f} times as quick as with {program}.</source>
        <translation>直接使用 llama.cpp，每轮对话的速度是 {program} 的 {factor:.1f} 倍。</translation>
    </message>
    <message>
        <source>With one shared cache a user can have up to {count:,} tokens.</source>
        <translation>共用一个缓存时，单个用户最多可用 {count:,} token。</translation>
    </message>
    <message>
        <source>With the best flags it fits {where}.</source>
        <translation>使用最佳参数即可装下：{where}。</translation>
    </message>
    <message>
        <source>With {change} a turn is {factor:.1f} times as quick.</source>
        <translation>{change}每轮对话的速度可达 {factor:.1f} 倍。</translation>
    </message>
    <message>
        <source>With {change} the quality is better, and a turn takes {factor:.1f} times as long.</source>
        <translation>使用{change}后质量更好，每轮耗时为 {factor:.1f} 倍。</translation>
    </message>
    <message>
        <source>With {change} the quality is better, and as quick.</source>
        <translation>使用{change}后质量更好，速度不变。</translation>
    </message>
    <message>
        <source>With {change} the quality is better, and still quick enough.</source>
        <translation>使用{change}后质量更好，速度仍然够快。</translation>
    </message>
    <message>
        <source>With {change} the quality is better.</source>
        <translation>使用{change}后质量更好。</translation>
    </message>
    <message>
        <source>With {depth:,} tokens cached, a turn takes {factor:.1f} times as long as with the best flags, which cost no quality.</source>
        <translation>已缓存 {depth:,} token 时，每轮对话的耗时是最佳参数的 {factor:.1f} 倍，而最佳参数不损失质量。</translation>
    </message>
    <message>
        <source>With {draft} it writes from {low} tokens/s of prose to {high} of code, in place of {before}.</source>
        <translation>使用{draft}时，生成速度从普通文本的 {low} token/s 到代码的 {high} token/s，目前为 {before} token/s。</translation>
    </message>
    <message>
        <source>a cache no longer than the sliding window</source>
        <translation>让缓存不超过滑动窗口的长度，</translation>
    </message>
    <message>
        <source>a context of {context:,} tokens for each user</source>
        <translation>把每位用户的上下文设为 {context:,} token，</translation>
    </message>
    <message>
        <source>llama.cpp b{build} has no {flag}, so it is left out.</source>
        <translation>llama.cpp b{build} 不支持 {flag}，因此已略去。</translation>
    </message>
    <message>
        <source>llama.cpp b{build} has no {word} for {flag}; update to b{first}.</source>
        <translation>llama.cpp b{build} 的 {flag} 不支持 {word}；请更新到 b{first}。</translation>
    </message>
    <message>
        <source>llama.cpp b{build} is older than b{oldest}, the first that is supported, so these figures and flags are for b{oldest}. Update llama.cpp.</source>
        <translation>llama.cpp b{build} 早于最低支持的 b{oldest}，因此这些数字和参数针对 b{oldest}。请更新 llama.cpp。</translation>
    </message>
    <message>
        <source>llama.cpp b{build} may lack {flag}, so it is left out.</source>
        <translation>llama.cpp b{build} 可能不支持 {flag}，因此已略去。</translation>
    </message>
    <message>
        <source>llama.cpp b{build} may lack {word} for {flag}; update to b{first}.</source>
        <translation>llama.cpp b{build} 的 {flag} 可能不支持 {word}；请更新到 b{first}。</translation>
    </message>
    <message>
        <source>llama.cpp b{build} may not know the {architecture} architecture; b{first} does.</source>
        <translation>llama.cpp b{build} 可能不支持 {architecture} 架构；b{first} 支持。</translation>
    </message>
    <message>
        <source>llama.cpp changed its use of memory at about b{build}, so each figure is the larger of before and after.</source>
        <translation>llama.cpp 在 b{build} 前后改变了内存用法，因此每个数字都取改变前后的较大值。</translation>
    </message>
    <message>
        <source>llama.cpp&apos;s RPC has no authentication or encryption: whoever can reach its port can run code on that computer. Use it only on a trusted network.</source>
        <translation>llama.cpp 的 RPC 没有认证和加密：任何能访问其端口的人都可以在那台电脑上运行代码。请只在可信网络中使用。</translation>
    </message>
    <message>
        <source>llama.cpp&apos;s regular expressions have no inline options, names or look-behind.</source>
        <translation>llama.cpp 的正则表达式不支持内联选项、命名分组和后行断言。</translation>
    </message>
    <message>
        <source>margin</source>
        <translation>余量</translation>
    </message>
    <message>
        <source>model_src names no hub</source>
        <translation>model_src 未指明模型平台</translation>
    </message>
    <message>
        <source>more than {limit} MiB for itself</source>
        <translation>自身超过 {limit} MiB</translation>
    </message>
    <message>
        <source>nested lists</source>
        <translation>个嵌套列表</translation>
    </message>
    <message>
        <source>no GPU</source>
        <translation>0 块 GPU</translation>
    </message>
    <message>
        <source>no NVIDIA driver is installed</source>
        <translation>未安装 NVIDIA 驱动</translation>
    </message>
    <message>
        <source>no labels</source>
        <translation>无标签</translation>
    </message>
    <message>
        <source>no reason was given</source>
        <translation>未给出原因</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>nvidia-smi said: {reason}.</source>
        <translation>nvidia-smi 报告：{reason}。</translation>
    </message>
    <message>
        <source>on or off</source>
        <translation>开关值（on 或 off）</translation>
    </message>
    <message>
        <source>paused</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>piece {number}</source>
        <translation>片段 {number}</translation>
    </message>
    <message>
        <source>process {pid}</source>
        <translation>进程 {pid}</translation>
    </message>
    <message>
        <source>projector</source>
        <translation>投影器</translation>
    </message>
    <message>
        <source>prompts at {share:.0%}</source>
        <translation>提示词 {share:.0%}</translation>
    </message>
    <message>
        <source>pull it</source>
        <translation>先拉取它</translation>
    </message>
    <message>
        <source>redirected to something that is not an address</source>
        <translation>重定向到了无效的地址</translation>
    </message>
    <message>
        <source>redirects in a circle</source>
        <translation>出现循环重定向</translation>
    </message>
    <message>
        <source>sent an answer that is not {hub}&apos;s</source>
        <translation>返回的内容不像是 {hub} 的响应</translation>
    </message>
    <message>
        <source>sent another part of the file than was asked for</source>
        <translation>返回的不是所请求的文件片段</translation>
    </message>
    <message>
        <source>sent far more than was asked</source>
        <translation>返回的数据远多于所请求的</translation>
    </message>
    <message>
        <source>sent far more than was asked for</source>
        <translation>返回的数据远多于所请求的</translation>
    </message>
    <message>
        <source>sent part of a file without saying which</source>
        <translation>返回了文件的一部分，却未说明是哪一部分</translation>
    </message>
    <message>
        <source>spec {number}</source>
        <translation>规格 {number}</translation>
    </message>
    <message>
        <source>stable-diffusion.cpp has no ControlNet for {pipeline}. Only its weights are counted.</source>
        <translation>stable-diffusion.cpp 没有适用于 {pipeline} 的 ControlNet，因此只计入其权重。</translation>
    </message>
    <message>
        <source>stable-diffusion.cpp rounds this size up to {width}×{height} for {pipeline}.</source>
        <translation>对于 {pipeline}，stable-diffusion.cpp 会把此尺寸向上取整为 {width}×{height}。</translation>
    </message>
    <message>
        <source>strings</source>
        <translation>个字符串</translation>
    </message>
    <message>
        <source>tensor {name!r} is not a whole number of {type} blocks</source>
        <translation>张量 {name!r} 不是整数个 {type} 块</translation>
    </message>
    <message>
        <source>tensors</source>
        <translation>个张量</translation>
    </message>
    <message>
        <source>tensors are placed by hand</source>
        <translation>手动指定张量位置</translation>
    </message>
    <message>
        <source>the system&apos;s settings</source>
        <translation>系统设置</translation>
    </message>
    <message>
        <source>the tensor {tensor} is missing</source>
        <translation>缺少张量 {tensor}</translation>
    </message>
    <message>
        <source>the tensor {tensor} is {shape}, where it expects {expected}</source>
        <translation>张量 {tensor} 的形状是 {shape}，而应为 {expected}</translation>
    </message>
    <message>
        <source>the typed placements and RAM limits left to the planner</source>
        <translation>把手动指定的放置方式和内存上限交给规划器，</translation>
    </message>
    <message>
        <source>the weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>the {part} ({flag})</source>
        <translation>{part}（{flag}）</translation>
    </message>
    <message>
        <source>there is no GPU</source>
        <translation>没有 GPU 可用</translation>
    </message>
    <message>
        <source>true or false</source>
        <translation>true 或 false</translation>
    </message>
    <message>
        <source>two whole numbers</source>
        <translation>两个整数</translation>
    </message>
    <message>
        <source>vLLM cannot share this model&apos;s {heads} attention heads evenly among {ranks} GPUs.</source>
        <translation>vLLM 无法把此模型的 {heads} 个注意力头平均分给 {ranks} 块 GPU。</translation>
    </message>
    <message>
        <source>vLLM refuses --max-num-batched-tokens {step_tokens} with --max-num-seqs {sequences}.</source>
        <translation>vLLM 不接受 --max-num-batched-tokens {step_tokens} 与 --max-num-seqs {sequences} 同时使用。</translation>
    </message>
    <message>
        <source>vLLM refuses more than this model&apos;s {longest:,} tokens, unless VLLM_ALLOW_LONG_MAX_MODEL_LEN=1 is set.</source>
        <translation>除非设置 VLLM_ALLOW_LONG_MAX_MODEL_LEN=1，否则 vLLM 不接受超过此模型 {longest:,} token 上限的长度。</translation>
    </message>
    <message>
        <source>you install a llama-server that can use it: this one sees no GPU</source>
        <translation>安装了能使用 GPU 的 llama-server（当前这个检测不到 GPU）</translation>
    </message>
    <message>
        <source>{architecture} is Ollama&apos;s own name for its architecture</source>
        <translation>{architecture} 是 Ollama 自己给该架构起的名称</translation>
    </message>
    <message>
        <source>{backend!r} is not a backend.</source>
        <translation>{backend!r} 不是有效的后端。</translation>
    </message>
    <message>
        <source>{bandwidth} is not a bandwidth.</source>
        <translation>{bandwidth} 不是有效的带宽。</translation>
    </message>
    <message>
        <source>{cause} The built-in Python engine answered instead.</source>
        <translation>{cause}已改用内置的 Python 引擎计算。</translation>
    </message>
    <message>
        <source>{cause} Using {hub} instead.</source>
        <translation>{cause}已改用 {hub}。</translation>
    </message>
    <message>
        <source>{cause}, so its GPUs cannot be read. {remedy}, or describe a GPU to plan for one.</source>
        <translation>{cause}，因此无法读取其 GPU。{remedy}，或描述一块 GPU 来规划。</translation>
    </message>
    <message>
        <source>{choice!r} is not a choice here.</source>
        <translation>{choice!r} 不是此处的可选值。</translation>
    </message>
    <message>
        <source>{computer} cannot have {size} of RAM free.</source>
        <translation>{computer} 不可能有 {size} 空闲内存。</translation>
    </message>
    <message>
        <source>{computer} is a whole computer with unified memory, and llama.cpp uses such a GPU only alone.</source>
        <translation>{computer} 是采用统一内存的整机，llama.cpp 只能单独使用这类 GPU。</translation>
    </message>
    <message>
        <source>{context!r} is not a context length.</source>
        <translation>{context!r} 不是有效的上下文长度。</translation>
    </message>
    <message>
        <source>{count:,} {what} (limit {limit:,})</source>
        <translation>{count:,} {what}（上限 {limit:,}）</translation>
    </message>
    <message>
        <source>{count} GPUs are described.</source>
        <translation>共描述了 {count} 块 GPU。</translation>
    </message>
    <message>
        <source>{count} of the {total} models stay loaded.</source>
        <translation>{total} 个模型中有 {count} 个可保持加载。</translation>
    </message>
    <message>
        <source>{device} does not run models under {os}.</source>
        <translation>{device} 无法在 {os} 下运行模型。</translation>
    </message>
    <message>
        <source>{device} is {size} short once in use</source>
        <translation>开始使用后 {device} 还差 {size}</translation>
    </message>
    <message>
        <source>{device} ran out of {memory} for {what}.</source>
        <translation>{device} 的{memory}不足，无法容纳{what}。</translation>
    </message>
    <message>
        <source>{device} ran out of {memory} in use, after the model had loaded.</source>
        <translation>模型加载完成后，{device} 在使用中耗尽了{memory}。</translation>
    </message>
    <message>
        <source>{device} ran out of {memory} while the model loaded.</source>
        <translation>加载模型时，{device} 耗尽了{memory}。</translation>
    </message>
    <message>
        <source>{endpoint!r} is not an RPC server&apos;s address.</source>
        <translation>{endpoint!r} 不是 RPC 服务器的地址。</translation>
    </message>
    <message>
        <source>{file} arrived damaged: its SHA-256 checksum is not the one that the hub lists.</source>
        <translation>{file} 下载后已损坏：其 SHA-256 校验和与模型平台给出的不符。</translation>
    </message>
    <message>
        <source>{file} changed on the server while it was being read.</source>
        <translation>读取期间，服务器上的 {file} 发生了变化。</translation>
    </message>
    <message>
        <source>{file} changed on {host} while it was being read.</source>
        <translation>读取期间，{host} 上的 {file} 发生了变化。</translation>
    </message>
    <message>
        <source>{file} could not be estimated ({fault}).</source>
        <translation>无法估算 {file}（{fault}）。</translation>
    </message>
    <message>
        <source>{file} is a vision or audio projector, not a model. Open its model, and add this file with --mmproj.</source>
        <translation>{file} 是视觉或音频投影器，不是模型。请打开它对应的模型，再用 --mmproj 添加此文件。</translation>
    </message>
    <message>
        <source>{file} is an adapter, not a model. Open its base model, and add this file with --lora or --control-vector.</source>
        <translation>{file} 是适配器，不是模型。请打开它的基础模型，再用 --lora 或 --control-vector 添加此文件。</translation>
    </message>
    <message>
        <source>{file} is an importance matrix, which is used only to make quants. Open one of the quants instead.</source>
        <translation>{file} 是重要性矩阵，仅用于制作量化。请改为打开某个量化文件。</translation>
    </message>
    <message>
        <source>{file} is cut short: it lacks {lacking} of its weights. This estimate is for the whole file; finish its download before running it.</source>
        <translation>{file} 不完整：缺少 {lacking} 权重。此估算针对完整文件；运行前请先下载完。</translation>
    </message>
    <message>
        <source>{file} is cut short: it lacks {size} of its weights.</source>
        <translation>{file} 不完整：缺少 {size} 权重。</translation>
    </message>
    <message>
        <source>{file} is no longer in {repository}.</source>
        <translation>{repository} 中已没有 {file}。</translation>
    </message>
    <message>
        <source>{file} is one of {count} shards, and {found} of them could be found.</source>
        <translation>{file} 是 {count} 个分片之一，只找到其中 {found} 个。</translation>
    </message>
    <message>
        <source>{file} is too large to be a list of families.</source>
        <translation>{file} 太大，不可能是模型系列列表。</translation>
    </message>
    <message>
        <source>{file} repeats the tensor {tensor!r}.</source>
        <translation>{file} 中的张量 {tensor!r} 重复。</translation>
    </message>
    <message>
        <source>{flags} is in the way: without it the model fits.</source>
        <translation>问题出在 {flags}：去掉后模型就装得下。</translation>
    </message>
    <message>
        <source>{flags} is in the way: without it the model runs, slowly, from disk.</source>
        <translation>问题出在 {flags}：去掉后模型可以从磁盘缓慢运行。</translation>
    </message>
    <message>
        <source>{flag} changes nothing: each compute buffer is always freed after its step.</source>
        <translation>{flag} 不起作用：每个计算缓冲区总是在其步骤结束后释放。</translation>
    </message>
    <message>
        <source>{flag} names {name}, which is not here.</source>
        <translation>{flag} 指定的 {name} 不存在。</translation>
    </message>
    <message>
        <source>{flag} of {name} has ; or #, a line break or an outer space, which a presets file cannot hold.</source>
        <translation>{name} 的 {flag} 含有 ;、#、换行或首尾空格，预设文件无法保存。</translation>
    </message>
    <message>
        <source>{flag} of {name} has several values, and a presets file holds one.</source>
        <translation>{name} 的 {flag} 有多个值，而预设文件只能保存一个。</translation>
    </message>
    <message>
        <source>{flag} of {name} is not known, and the router refuses such a key.</source>
        <translation>{name} 的 {flag} 无法识别，路由器会拒绝这样的键。</translation>
    </message>
    <message>
        <source>{flag} picks its own model and settings, which the plan does not follow.</source>
        <translation>{flag} 会自行选择模型和设置，方案不会随之改变。</translation>
    </message>
    <message>
        <source>{folder} holds too many folders to search them all. Add a narrower one.</source>
        <translation>{folder} 中的文件夹太多，无法全部搜索。请添加范围更小的文件夹。</translation>
    </message>
    <message>
        <source>{format} files no longer load in llama.cpp</source>
        <translation>llama.cpp 已不再支持 {format} 文件</translation>
    </message>
    <message>
        <source>{gpu} is left out: the {backend} backend cannot use it, and {other} can.</source>
        <translation>未计入 {gpu}：{backend} 后端无法使用它，{other} 可以。</translation>
    </message>
    <message>
        <source>{host!r} cannot be asked.</source>
        <translation>无法向 {host!r} 发出请求。</translation>
    </message>
    <message>
        <source>{host} denies access to {file}.</source>
        <translation>{host} 拒绝访问 {file}。</translation>
    </message>
    <message>
        <source>{host} has no {file} (not found).</source>
        <translation>{host} 上没有 {file}。</translation>
    </message>
    <message>
        <source>{host} sent too little of {file}.</source>
        <translation>{host} 返回的 {file} 不完整。</translation>
    </message>
    <message>
        <source>{host} {fault}.</source>
        <translation>{host} {fault}。</translation>
    </message>
    <message>
        <source>{host}, or something on the way to it, refuses the request (HTTP {status}).</source>
        <translation>{host} 或途经的某个环节拒绝了请求（HTTP {status}）。</translation>
    </message>
    <message>
        <source>{hub} says that your download allowance is used up.</source>
        <translation>{hub} 提示你的下载额度已用完。</translation>
    </message>
    <message>
        <source>{index} lists {names}, whose files are missing and not counted.</source>
        <translation>{index} 列出了 {names}，但其文件缺失，未计入。</translation>
    </message>
    <message>
        <source>{key} holds {value}, not text</source>
        <translation>{key} 中含有 {value}，而不是文本</translation>
    </message>
    <message>
        <source>{key} is missing</source>
        <translation>缺少 {key}</translation>
    </message>
    <message>
        <source>{key} is missing or empty</source>
        <translation>{key} 缺失或为空</translation>
    </message>
    <message>
        <source>{key} is {value}, not a number in range</source>
        <translation>{key} 是 {value}，而不是有效范围内的数</translation>
    </message>
    <message>
        <source>{lacking} of the {count} shards that go with {file} could not be found.</source>
        <translation>与 {file} 配套的 {count} 个分片中，有 {lacking} 个未找到。</translation>
    </message>
    <message>
        <source>{location!r} is not a file, a folder, a repository or an address.</source>
        <translation>{location!r} 不是文件、文件夹、仓库或地址。</translation>
    </message>
    <message>
        <source>{location} is an empty folder.</source>
        <translation>{location} 是空文件夹。</translation>
    </message>
    <message>
        <source>{machine} cannot lend its devices to itself.</source>
        <translation>{machine} 不能把设备借给自己。</translation>
    </message>
    <message>
        <source>{machine} is also one of the RPC servers, so its memory is counted twice.</source>
        <translation>{machine} 同时也是 RPC 服务器之一，因此其内存被重复计算。</translation>
    </message>
    <message>
        <source>{name!r} is a computer whose GPUs are read live.</source>
        <translation>{name!r} 是一台实时读取 GPU 的电脑。</translation>
    </message>
    <message>
        <source>{name!r} is not a hub; use {names}</source>
        <translation>{name!r} 不是模型平台；请使用 {names}</translation>
    </message>
    <message>
        <source>{name!r} is not a known hub</source>
        <translation>{name!r} 不是已知的模型平台</translation>
    </message>
    <message>
        <source>{names} and {count} more</source>
        <translation>{names} 及另外 {count} 项</translation>
    </message>
    <message>
        <source>{name} ({detail})</source>
        <translation>{name}（{detail}）</translation>
    </message>
    <message>
        <source>{name} cannot be read, or is larger than 1 MiB.</source>
        <translation>{name} 无法读取，或大于 1 MiB。</translation>
    </message>
    <message>
        <source>{name} claims GGUF version {version}; versions 2 and 3 are known.</source>
        <translation>{name} 自称是 GGUF 第 {version} 版，而已知的只有第 2 版和第 3 版。</translation>
    </message>
    <message>
        <source>{name} does not start as a safetensors file does.</source>
        <translation>{name} 的开头不像 safetensors 文件。</translation>
    </message>
    <message>
        <source>{name} has MIG on and no slice that this user can read, so it is left out.</source>
        <translation>{name} 已开启 MIG，且没有当前用户可读的切片，因此已略过。</translation>
    </message>
    <message>
        <source>{name} has no config.json, and no .safetensors, .bin, .pt or .pth weights.</source>
        <translation>{name} 既没有 config.json，也没有 .safetensors、.bin、.pt 或 .pth 权重。</translation>
    </message>
    <message>
        <source>{name} has no weights, and its config.json does not give its size.</source>
        <translation>{name} 没有权重，其 config.json 也未给出大小。</translation>
    </message>
    <message>
        <source>{name} has stopped answering, so it is left out. It may be unplugged, or lost until a restart.</source>
        <translation>{name} 已停止响应，因此未计入。它可能已被拔出，或需要重启才能恢复。</translation>
    </message>
    <message>
        <source>{name} holds a secret, and goes into the command without it.</source>
        <translation>{name} 含有机密信息，写入命令时已将其去除。</translation>
    </message>
    <message>
        <source>{name} holds a secret, so it is left out of the command.</source>
        <translation>{name} 含有机密信息，因此未写入命令。</translation>
    </message>
    <message>
        <source>{name} holds no usable family.</source>
        <translation>{name} 中没有可用的模型系列。</translation>
    </message>
    <message>
        <source>{name} is in shards, and no links to them could be made in {folder}.</source>
        <translation>{name} 由多个分片组成，但无法在 {folder} 中为它们创建链接。</translation>
    </message>
    <message>
        <source>{name} is left out. {reason}</source>
        <translation>已略去 {name}。{reason}</translation>
    </message>
    <message>
        <source>{name} is left out: nvidia-smi may not read its memory, as with MIG on.</source>
        <translation>已略过 {name}：nvidia-smi 无法读取其显存，开启 MIG 时就会如此。</translation>
    </message>
    <message>
        <source>{name} is nested too deeply.</source>
        <translation>{name} 的嵌套层级过深。</translation>
    </message>
    <message>
        <source>{name} is not valid JSON at line {line}, column {column}.</source>
        <translation>{name} 不是有效的 JSON：第 {line} 行第 {column} 列有误。</translation>
    </message>
    <message>
        <source>{name} is not where the file says, so this is {path}.</source>
        <translation>{name} 不在文件所指的位置，因此使用 {path}。</translation>
    </message>
    <message>
        <source>{name} needs a name or a path.</source>
        <translation>{name} 需要名称或路径。</translation>
    </message>
    <message>
        <source>{name} needs {expected}.</source>
        <translation>{name} 需要{expected}。</translation>
    </message>
    <message>
        <source>{name} reports no memory of its own, so it is taken to share the system&apos;s RAM, which is counted once.</source>
        <translation>{name} 没有独立显存，因此视为与系统共用内存，只计一次。</translation>
    </message>
    <message>
        <source>{name} seems to hold a secret, so it is left out of the command.</source>
        <translation>{name} 似乎含有机密信息，因此不写入命令。</translation>
    </message>
    <message>
        <source>{name} ships with the app.</source>
        <translation>{name} 是应用自带的。</translation>
    </message>
    <message>
        <source>{name} takes no number.</source>
        <translation>{name} 不接受数字。</translation>
    </message>
    <message>
        <source>{name} takes {expected}, not &quot;{text}&quot;.</source>
        <translation>{name} 的取值应为 {expected}，而不是“{text}”。</translation>
    </message>
    <message>
        <source>{name} was not found, so any setting or key in it is left out.</source>
        <translation>未找到 {name}，因此略去其中的设置和密钥。</translation>
    </message>
    <message>
        <source>{name}: {message}</source>
        <translation>{name}：{message}</translation>
    </message>
    <message>
        <source>{name}: {sentence}</source>
        <translation>{name}：{sentence}</translation>
    </message>
    <message>
        <source>{one} and {other}</source>
        <translation>{one}再{other}</translation>
    </message>
    <message>
        <source>{os!r} is not a system.</source>
        <translation>{os!r} 不是有效的系统。</translation>
    </message>
    <message>
        <source>{others} and {last}</source>
        <translation>{others}，{last}</translation>
    </message>
    <message>
        <source>{others} or {last}</source>
        <translation> {others} 或 {last}</translation>
    </message>
    <message>
        <source>{part} file</source>
        <translation> {part} 文件</translation>
    </message>
    <message>
        <source>{path!r} is not a path.</source>
        <translation>{path!r} 不是有效的路径。</translation>
    </message>
    <message>
        <source>{path} is cut short. This estimate is for the whole file.</source>
        <translation>{path} 不完整。此估算针对的是完整文件。</translation>
    </message>
    <message>
        <source>{path} is damaged: &quot;version&quot; must be a whole number, such as 1.</source>
        <translation>{path} 已损坏：&quot;version&quot; 必须是整数（如 1）。</translation>
    </message>
    <message>
        <source>{path} is damaged: a value is wrong or missing in {place}.</source>
        <translation>{path} 已损坏：{place} 中有值错误或缺失。</translation>
    </message>
    <message>
        <source>{path} is damaged: it is nested too deeply, or a number is too long.</source>
        <translation>{path} 已损坏：嵌套层级过深，或某个数字过长。</translation>
    </message>
    <message>
        <source>{path} is damaged: it is not JSON at line {line}, column {column}.</source>
        <translation>{path} 已损坏：第 {line} 行第 {column} 列不是有效的 JSON。</translation>
    </message>
    <message>
        <source>{path} is damaged: line {line} is not saved as UTF-8.</source>
        <translation>{path} 已损坏：第 {line} 行未按 UTF-8 保存。</translation>
    </message>
    <message>
        <source>{path} is damaged: nothing follows the last comma on line {line}.</source>
        <translation>{path} 已损坏：第 {line} 行最后一个逗号之后没有内容。</translation>
    </message>
    <message>
        <source>{path} is missing.</source>
        <translation>缺少 {path}。</translation>
    </message>
    <message>
        <source>{path} is not a plain file.</source>
        <translation>{path} 不是普通文件。</translation>
    </message>
    <message>
        <source>{path} is there already, and was left as it is.</source>
        <translation>{path} 已存在，未作改动。</translation>
    </message>
    <message>
        <source>{path} is {size}, too large to be a model&apos;s description.</source>
        <translation>{path} 有 {size}，太大了，不可能是模型的描述文件。</translation>
    </message>
    <message>
        <source>{path} on {host} is not a plain file.</source>
        <translation>{host} 上的 {path} 不是普通文件。</translation>
    </message>
    <message>
        <source>{path} on {host} may not be read.</source>
        <translation>无权读取 {host} 上的 {path}。</translation>
    </message>
    <message>
        <source>{path} was written by a newer GGUF Planner, and is left untouched.</source>
        <translation>{path} 由更新版本的 GGUF Planner 写入，因此未作改动。</translation>
    </message>
    <message>
        <source>{problem} Ollama can load it.</source>
        <translation>{problem}Ollama 可以加载它。</translation>
    </message>
    <message>
        <source>{program} cannot fetch this model by itself.</source>
        <translation>{program} 无法自行下载此模型。</translation>
    </message>
    <message>
        <source>{program} cannot fetch {files} by itself.</source>
        <translation>{program} 无法自行获取 {files}。</translation>
    </message>
    <message>
        <source>{program} cannot load this file: {reason}.</source>
        <translation>{program} 无法加载此文件：{reason}。</translation>
    </message>
    <message>
        <source>{program} did not finish within {timeout:g} s, and was stopped.</source>
        <translation>{program} 未在 {timeout:g} 秒内完成，已被停止。</translation>
    </message>
    <message>
        <source>{program} did not list its devices: {reason}.</source>
        <translation>{program} 未能列出设备：{reason}。</translation>
    </message>
    <message>
        <source>{quant} ({size})</source>
        <translation>改用 {quant}（{size}），</translation>
    </message>
    <message>
        <source>{quant} is estimated from its size. {cause}</source>
        <translation>{quant} 是按文件大小估算的。{cause}</translation>
    </message>
    <message>
        <source>{quant} is slow here, but no quant of good quality is much quicker, at {context}.</source>
        <translation>上下文为 {context} 时，{quant} 在这里较慢，但其他质量良好的量化也快不了多少。</translation>
    </message>
    <message>
        <source>{runtime} does not run this kind of model.</source>
        <translation>{runtime} 不能运行这类模型。</translation>
    </message>
    <message>
        <source>{selector!r} matches {count} files in {where}.</source>
        <translation>{selector!r} 在 {where} 中匹配到 {count} 个文件。</translation>
    </message>
    <message>
        <source>{source} holds no GGUF, safetensors or PyTorch weights.</source>
        <translation>{source} 中没有 GGUF、safetensors 或 PyTorch 权重。</translation>
    </message>
    <message>
        <source>{source} is not a projector.</source>
        <translation>{source} 不是投影器。</translation>
    </message>
    <message>
        <source>{source} is not on a hub or at an address, so there is nothing to download.</source>
        <translation>{source} 不在模型平台或网址上，因此无需下载。</translation>
    </message>
    <message>
        <source>{source} is not stored as a GGUF, so only Ollama can run it.</source>
        <translation>{source} 不是以 GGUF 格式存储的，只有 Ollama 能运行。</translation>
    </message>
    <message>
        <source>{source} was not found in Ollama&apos;s registry.</source>
        <translation>在 Ollama 的仓库中未找到 {source}。</translation>
    </message>
    <message>
        <source>{spec} on {hub}</source>
        <translation>{hub}：{spec} 层</translation>
    </message>
    <message>
        <source>{subject} is not a JSON object.</source>
        <translation>{subject} 不是 JSON 对象。</translation>
    </message>
    <message>
        <source>{subject} is not valid JSON.</source>
        <translation>{subject} 不是有效的 JSON。</translation>
    </message>
    <message>
        <source>{text!r} could be several devices.</source>
        <translation>{text!r} 可能指多种设备。</translation>
    </message>
    <message>
        <source>{text!r} does not name a model</source>
        <translation>{text!r} 不是模型的名称</translation>
    </message>
    <message>
        <source>{text!r} does not name a model.</source>
        <translation>{text!r} 没有指明模型。</translation>
    </message>
    <message>
        <source>{text!r} does not say which chip the Mac has.</source>
        <translation>{text!r} 未说明这台 Mac 用的是哪款芯片。</translation>
    </message>
    <message>
        <source>{text!r} is not a bandwidth in GB/s, such as 936.</source>
        <translation>{text!r} 不是以 GB/s 为单位的带宽（如 936）。</translation>
    </message>
    <message>
        <source>{text!r} is not a size.</source>
        <translation>{text!r} 不是有效的容量。</translation>
    </message>
    <message>
        <source>{text!r} is not an SSH address.</source>
        <translation>{text!r} 不是 SSH 地址。</translation>
    </message>
    <message>
        <source>{text!r} is not in the table of GPUs.</source>
        <translation>GPU 表中没有 {text!r}。</translation>
    </message>
    <message>
        <source>{theirs} for {ours}</source>
        <translation>{theirs} 代替 {ours}</translation>
    </message>
    <message>
        <source>{title} was imported without {reason}.</source>
        <translation>已导入{title}，但不含{reason}。</translation>
    </message>
    <message>
        <source>{title} was left out: {reason}.</source>
        <translation>已略过{title}：{reason}。</translation>
    </message>
    <message>
        <source>{type} packs {count} values a block, which does not divide this model&apos;s head size of {length}.</source>
        <translation>{type} 每块包含 {count} 个值，无法整除此模型的注意力头大小 {length}。</translation>
    </message>
    <message>
        <source>{usage}: {help}.</source>
        <translation>{usage}：{help}。</translation>
    </message>
    <message>
        <source>{value} addresses cannot be opened; use a path, https:// or a repository</source>
        <translation>无法打开 {value} 地址；请使用路径、https:// 或仓库</translation>
    </message>
    <message>
        <source>{value} is a relative path; give the whole path</source>
        <translation>{value} 是相对路径；请给出完整路径</translation>
    </message>
    <message>
        <source>{value} is not a file&apos;s name inside the model&apos;s folder</source>
        <translation>{value} 不是模型文件夹内的文件名</translation>
    </message>
    <message>
        <source>{value} is not a repository, such as owner/name</source>
        <translation>{value} 不是仓库名（如 owner/name）</translation>
    </message>
    <message>
        <source>{value} is not a revision</source>
        <translation>{value} 不是有效的版本</translation>
    </message>
    <message>
        <source>{variable} has {entry!r}, which names no GPU here, so CUDA ignores the list from there on.</source>
        <translation>{variable} 中的 {entry!r} 不对应本机任何 GPU，因此 CUDA 会忽略列表中从它开始的部分。</translation>
    </message>
    <message>
        <source>{variable} hides every GPU, so plans use the CPU.</source>
        <translation>{variable} 隐藏了所有 GPU，因此按 CPU 规划。</translation>
    </message>
    <message>
        <source>No GPU</source>
        <translation>无 GPU</translation>
    </message>
    <message>
        <source>{size} RAM</source>
        <translation>{size} 内存</translation>
    </message>
    <message>
        <source>calibrated</source>
        <translation>已校准</translation>
    </message>
    <message>
        <source>The nearest are {names}.</source>
        <translation>最接近的有：{names}。</translation>
    </message>
    <message>
        <source>A size such as 24GiB works too.</source>
        <translation>也可以直接填写容量，如 24GiB。</translation>
    </message>
    <message>
        <source>Choose one: {names}.</source>
        <translation>请选择其一：{names}。</translation>
    </message>
    <message>
        <source>Write it like 24GiB, 24 GB or 512MiB.</source>
        <translation>请写成 24GiB、24 GB 或 512MiB 这样的形式。</translation>
    </message>
    <message>
        <source>Choose another, or remove that one first.</source>
        <translation>请换一个名称，或先移除已有的那个。</translation>
    </message>
    <message>
        <source>Choose another name.</source>
        <translation>请换一个名称。</translation>
    </message>
    <message>
        <source>That cannot be a name.</source>
        <translation>这不能用作名称。</translation>
    </message>
    <message>
        <source>The host key of {host} has changed.</source>
        <translation>{host} 的主机密钥已改变。</translation>
    </message>
    <message>
        <source>Find out why before you replace it in known_hosts.</source>
        <translation>在 known_hosts 中替换它之前，请先查明原因。</translation>
    </message>
    <message>
        <source>The host key of {host} is not known.</source>
        <translation>{host} 的主机密钥未知。</translation>
    </message>
    <message>
        <source>Run `{command}` once, and check its fingerprint.</source>
        <translation>请先运行一次 `{command}`，并核对其指纹。</translation>
    </message>
    <message>
        <source>{host} did not accept any SSH key, and passwords are not asked for.</source>
        <translation>{host} 未接受任何 SSH 密钥，且本程序不会询问密码。</translation>
    </message>
    <message>
        <source>Add your key there with ssh-copy-id, and to ssh-agent if it has a passphrase.</source>
        <translation>请用 ssh-copy-id 把密钥添加到该主机；如果密钥有口令，还需加入 ssh-agent。</translation>
    </message>
    <message>
        <source>No computer is called {host}.</source>
        <translation>找不到名为 {host} 的电脑。</translation>
    </message>
    <message>
        <source>Check the name.</source>
        <translation>请检查名称。</translation>
    </message>
    <message>
        <source>{host} refused the connection.</source>
        <translation>{host} 拒绝了连接。</translation>
    </message>
    <message>
        <source>Check the port, and that sshd runs.</source>
        <translation>请检查端口，并确认 sshd 正在运行。</translation>
    </message>
    <message>
        <source>Check that it is on and can be reached.</source>
        <translation>请确认它已开机且可以访问。</translation>
    </message>
    <message>
        <source>Write it like gpu-box, me@10.0.0.5 or me@gpu-box:2222.</source>
        <translation>请写成 gpu-box、me@10.0.0.5 或 me@gpu-box:2222 这样的形式。</translation>
    </message>
    <message>
        <source>llama-server was not found.</source>
        <translation>未找到 llama-server。</translation>
    </message>
    <message>
        <source>There is no llama-server that can be run at {path}.</source>
        <translation>{path} 处没有可运行的 llama-server。</translation>
    </message>
    <message>
        <source>gguf-parser was not found.</source>
        <translation>未找到 gguf-parser。</translation>
    </message>
    <message>
        <source>Put it on PATH, or name it in GGUF_PARSER or the settings.</source>
        <translation>请把它加入 PATH，或在 GGUF_PARSER 或设置中指定。</translation>
    </message>
    <message>
        <source>gguf-parser takes no account of {flags}.</source>
        <translation>gguf-parser 不考虑 {flags}。</translation>
    </message>
    <message>
        <source>The dry run covers the model alone, without a projector, draft or adapter.</source>
        <translation>试运行只包含模型本身，不含投影器、草稿模型或适配器。</translation>
    </message>
    <message>
        <source>It is passed through, and any memory it needs is not counted.</source>
        <translation>它会原样传递，但所需的内存不会计入。</translation>
    </message>
    <message>
        <source>Correct the flags and try again.</source>
        <translation>请更正参数后重试。</translation>
    </message>
    <message>
        <source>This quote is never closed.</source>
        <translation>这个引号没有闭合。</translation>
    </message>
    <message>
        <source>&quot;{text}&quot; is not a flag, and no flag before it takes a value.</source>
        <translation>“{text}”不是参数，它前面也没有需要取值的参数。</translation>
    </message>
    <message>
        <source>{flag} belongs to {program}, so it is left out.</source>
        <translation>{flag} 属于 {program}，因此已略去。</translation>
    </message>
    <message>
        <source>a whole number</source>
        <translation>一个整数</translation>
    </message>
    <message>
        <source>a number of tokens, such as 8192 or 32k</source>
        <translation>一个 token 数（如 8192 或 32k）</translation>
    </message>
    <message>
        <source>a number</source>
        <translation>一个数</translation>
    </message>
    <message>
        <source>a value</source>
        <translation>一个值</translation>
    </message>
    <message>
        <source>a file</source>
        <translation>一个文件</translation>
    </message>
    <message>
        <source> ({reason})</source>
        <translation>（{reason}）</translation>
    </message>
    <message>
        <source>, which does not fit</source>
        <translation>，这样装不下</translation>
    </message>
    <message>
        <source>, which does not fit: its --fit moves no layer when {obstacle}</source>
        <translation>，这样装不下：{obstacle}时，它的 --fit 不会移动任何层</translation>
    </message>
    <message>
        <source>, which has the most free GPU memory</source>
        <translation>，它的空闲显存最多</translation>
    </message>
    <message>
        <source>--cache-ram -1 lets saved prompts fill the RAM</source>
        <translation>--cache-ram -1 会让保存的提示词占满内存</translation>
    </message>
    <message>
        <source>--gpu and --no-gpu contradict each other.</source>
        <translation>--gpu 与 --no-gpu 相互矛盾。</translation>
    </message>
    <message>
        <source>--language-model-only saves nothing here, as the weights are known only by their total size.</source>
        <translation>--language-model-only 在此不能节省内存，因为只知道权重的总大小。</translation>
    </message>
    <message>
        <source>--machine and --workers both choose the machine.</source>
        <translation>--machine 和 --workers 都用于选择机器。</translation>
    </message>
    <message>
        <source>--spec-type draft-mtp needs nextn layers, and this file has none.</source>
        <translation>--spec-type draft-mtp 需要 nextn 层，而此文件没有。</translation>
    </message>
    <message>
        <source>--tensor-parallel-size {ranks} needs {ranks} GPUs, and this machine has {count}.</source>
        <translation>--tensor-parallel-size {ranks} 需要 {ranks} 块 GPU，而此机器只有 {count} 块。</translation>
    </message>
    <message>
        <source>-c 0 asks for the trained length, and this header gives none.</source>
        <translation>-c 0 表示使用训练长度，但此文件头未给出该长度。</translation>
    </message>
    <message>
        <source>-dev names {name}, which this machine lacks.</source>
        <translation>-dev 指定了 {name}，但此机器没有该设备。</translation>
    </message>
    <message>
        <source>-mg names a GPU that is not there.</source>
        <translation>-mg 指定的 GPU 不存在。</translation>
    </message>
    <message>
        <source>-mg {main} is past the last GPU.</source>
        <translation>-mg {main} 超出了最后一块 GPU 的编号。</translation>
    </message>
    <message>
        <source>-mg {main} names no GPU: they count from 0 to {last}.</source>
        <translation>-mg {main} 没有对应的 GPU：编号从 0 到 {last}。</translation>
    </message>
    <message>
        <source>-mmdev names {name}, which is not here.</source>
        <translation>-mmdev 指定了 {name}，但这里没有该设备。</translation>
    </message>
    <message>
        <source>-ngl is set</source>
        <translation>设置了 -ngl 参数</translation>
    </message>
    <message>
        <source>-np 1 leaves more room for the model, and serves one request at a time.</source>
        <translation>-np 1 可为模型留出更多空间，但一次只处理一个请求。</translation>
    </message>
    <message>
        <source>-np, -b or -ub is beyond what llama.cpp allows.</source>
        <translation>-np、-b 或 -ub 超出了 llama.cpp 允许的范围。</translation>
    </message>
    <message>
        <source>-ot sends tensors to {name}, which -dev or -sm none leaves out.</source>
        <translation>-ot 把张量放到 {name}，但 -dev 或 -sm none 排除了该设备。</translation>
    </message>
    <message>
        <source>-ot {pattern}=CPU moves no tensor. It turns pipeline parallelism off, whose larger compute buffers would push layers into RAM.</source>
        <translation>-ot {pattern}=CPU 不移动任何张量。它用于关闭流水线并行，否则更大的计算缓冲区会把一些层挤到内存中。</translation>
    </message>
    <message>
        <source>-sm is row</source>
        <translation>使用 -sm row 模式</translation>
    </message>
    <message>
        <source>-sm tensor does not take the {architecture} architecture.</source>
        <translation>-sm tensor 不支持 {architecture} 架构。</translation>
    </message>
    <message>
        <source>-sm tensor needs flash attention.</source>
        <translation>-sm tensor 需要 Flash Attention。</translation>
    </message>
    <message>
        <source>-ts is set</source>
        <translation>设置了 -ts 参数</translation>
    </message>
    <message>
        <source>1 pins each thread to a core</source>
        <translation>设为 1 时把每个线程绑定到一个核心</translation>
    </message>
    <message>
        <source>4, sharing one cache</source>
        <translation>4，共用一个缓存</translation>
    </message>
    <message>
        <source>A ControlNet&apos;s file</source>
        <translation>ControlNet 文件</translation>
    </message>
    <message>
        <source>A GPU cannot have {text} of memory.</source>
        <translation>GPU 的显存不可能是 {text}。</translation>
    </message>
    <message>
        <source>A Hugging Face token</source>
        <translation>Hugging Face 访问令牌</translation>
    </message>
    <message>
        <source>A JSON schema that replies must follow</source>
        <translation>回复必须遵循的 JSON Schema</translation>
    </message>
    <message>
        <source>A Modelfile cannot name {path!r}.</source>
        <translation>Modelfile 中无法写入 {path!r}。</translation>
    </message>
    <message>
        <source>A batch is made one image at a time, so it adds only the finished images, in RAM.</source>
        <translation>一批图像是逐张生成的，因此只会在内存中多出已完成的图像。</translation>
    </message>
    <message>
        <source>A chat template, by name or in full</source>
        <translation>对话模板，可填名称或完整内容</translation>
    </message>
    <message>
        <source>A chat template, from a file</source>
        <translation>从文件读取对话模板</translation>
    </message>
    <message>
        <source>A container cannot use a GPU through {backend}.</source>
        <translation>容器无法通过 {backend} 使用 GPU。</translation>
    </message>
    <message>
        <source>A context of {context} tokens is not possible.</source>
        <translation>上下文不可能是 {context} token。</translation>
    </message>
    <message>
        <source>A context of {count:,} tokens gives each user as much, in less memory.</source>
        <translation>把上下文设为 {count:,} token，每个用户可用的长度不变，占用的内存更少。</translation>
    </message>
    <message>
        <source>A different {name} was already there. It is kept as {aside}.</source>
        <translation>原位置已有一个不同的 {name}，现保留为 {aside}。</translation>
    </message>
    <message>
        <source>A diffusers pipeline is run from Python, not by a command.</source>
        <translation>diffusers 流水线通过 Python 运行，而不是通过命令。</translation>
    </message>
    <message>
        <source>A draft has flags of its own: -ctkd, -ctvd, -devd, -otd.</source>
        <translation>草稿模型有自己的参数：-ctkd、-ctvd、-devd、-otd。</translation>
    </message>
    <message>
        <source>A file of keys that clients may send</source>
        <translation>列出客户端可用密钥的文件</translation>
    </message>
    <message>
        <source>A file of the model is missing, or cannot be opened.</source>
        <translation>模型的某个文件缺失或无法打开。</translation>
    </message>
    <message>
        <source>A file that holds the diffusion model alone</source>
        <translation>只含扩散模型的文件</translation>
    </message>
    <message>
        <source>A file that holds the prompt</source>
        <translation>包含提示词的文件</translation>
    </message>
    <message>
        <source>A file that lists MCP servers</source>
        <translation>列出 MCP 服务器的文件</translation>
    </message>
    <message>
        <source>A fixed n-gram table for drafting</source>
        <translation>用于起草的固定 n-gram 表</translation>
    </message>
    <message>
        <source>A folder of pages to serve</source>
        <translation>要提供的网页所在的文件夹</translation>
    </message>
    <message>
        <source>A folder that requests may take media from</source>
        <translation>允许请求读取媒体的文件夹</translation>
    </message>
    <message>
        <source>A folder to log prompts to</source>
        <translation>记录提示词的文件夹</translation>
    </message>
    <message>
        <source>A grammar that replies must follow</source>
        <translation>回复必须遵循的语法</translation>
    </message>
    <message>
        <source>A heading needs a ] at its end.</source>
        <translation>节标题须以 ] 结尾。</translation>
    </message>
    <message>
        <source>A model on Docker Hub</source>
        <translation>Docker Hub 上的模型</translation>
    </message>
    <message>
        <source>A name or path of {name} is not Unicode text.</source>
        <translation>{name} 的某个名称或路径不是 Unicode 文本。</translation>
    </message>
    <message>
        <source>A newer llama.cpp may load it, or else the fork that it was made for.</source>
        <translation>更新的 llama.cpp 也许能加载它，否则请用它所针对的分支版本。</translation>
    </message>
    <message>
        <source>A newer release may succeed.</source>
        <translation>更新的版本也许能成功。</translation>
    </message>
    <message>
        <source>A prefix for every route</source>
        <translation>所有路由的前缀</translation>
    </message>
    <message>
        <source>A preset for n-gram drafting</source>
        <translation>n-gram 起草的预设</translation>
    </message>
    <message>
        <source>A preset that picks its own model</source>
        <translation>自行选择模型的预设</translation>
    </message>
    <message>
        <source>A presets file cannot hold the name &quot;{name}&quot;.</source>
        <translation>预设文件无法保存名称“{name}”。</translation>
    </message>
    <message>
        <source>A profile is called {worker!r}.</source>
        <translation>已有名为 {worker!r} 的配置。</translation>
    </message>
    <message>
        <source>A projector cannot be split over devices.</source>
        <translation>投影器不能拆分到多个设备上。</translation>
    </message>
    <message>
        <source>A prompt had {tokens:,} tokens, and a slot holds {slot:,}.</source>
        <translation>某条提示词有 {tokens:,} token，而一个槽位只能容纳 {slot:,}。</translation>
    </message>
    <message>
        <source>A prompt was longer than a slot&apos;s context.</source>
        <translation>某条提示词超出了槽位的上下文长度。</translation>
    </message>
    <message>
        <source>A proxy or firewall may block it: check yours, or use a mirror. A private model needs a token.</source>
        <translation>可能被代理或防火墙拦截：请检查它们，或改用镜像。私有模型需要访问令牌。</translation>
    </message>
    <message>
        <source>A quantized cache, even q8_0, changes the output of Gemma 4&apos;s instruct models. Keep the cache at f16.</source>
        <translation>量化缓存（即使是 q8_0）会改变 Gemma 4 指令模型的输出。请让缓存保持 f16。</translation>
    </message>
    <message>
        <source>A quote is never closed.</source>
        <translation>有引号未闭合。</translation>
    </message>
    <message>
        <source>A set of the matrix cannot be read, so the sets are left out.</source>
        <translation>matrix 中有一组无法读取，因此略去所有分组。</translation>
    </message>
    <message>
        <source>A setting is written as key = value, with no dashes before.</source>
        <translation>设置应写成“键 = 值”，前面不加短横线。</translation>
    </message>
    <message>
        <source>A shard is missing beside {file}: {names}.</source>
        <translation>{file} 所在位置缺少分片：{names}。</translation>
    </message>
    <message>
        <source>A stack holds at most {most} models.</source>
        <translation>一个组合最多包含 {most} 个模型。</translation>
    </message>
    <message>
        <source>A turn is {factor:.1f} times as quick.</source>
        <translation>每轮对话的速度可达 {factor:.1f} 倍。</translation>
    </message>
    <message>
        <source>A turn reads {prompt:,} new tokens after {depth:,} in the cache, and writes {generated:,}.</source>
        <translation>每轮对话在已缓存的 {depth:,} token 之后读取 {prompt:,} 个新 token，并生成 {generated:,} 个。</translation>
    </message>
    <message>
        <source>A turn takes {factor:.1f} times as long as with the best flags, which cost no quality.</source>
        <translation>每轮对话的耗时是最佳参数的 {factor:.1f} 倍，而最佳参数不损失质量。</translation>
    </message>
    <message>
        <source>A value expands to more than {most:,} characters.</source>
        <translation>某个值展开后超过 {most:,} 个字符。</translation>
    </message>
    <message>
        <source>A variable&apos;s brace is never closed.</source>
        <translation>变量的花括号未闭合。</translation>
    </message>
    <message>
        <source>About This Mac names it. Give the chip and the memory, as in &quot;{example}&quot;.</source>
        <translation>可在“关于本机”中查看。请给出芯片和内存，如“{example}”。</translation>
    </message>
    <message>
        <source>Accept its terms at {page}, then {login}.</source>
        <translation>请在 {page} 接受其条款，然后{login}。</translation>
    </message>
    <message>
        <source>Add --api-key or --host 127.0.0.1 to the flags, or agree with --yes.</source>
        <translation>请在参数中添加 --api-key 或 --host 127.0.0.1，或用 --yes 表示同意。</translation>
    </message>
    <message>
        <source>Add --get-llama-cpp to fetch it, install it with `{command}`, or name yours with --llama-server.</source>
        <translation>请添加 --get-llama-cpp 来获取，或用 `{command}` 安装，或用 --llama-server 指定已有的程序。</translation>
    </message>
    <message>
        <source>Add --jinja, or leave out --chat-template.</source>
        <translation>请加上 --jinja，或去掉 --chat-template。</translation>
    </message>
    <message>
        <source>Add -fa on.</source>
        <translation>请加上 -fa on。</translation>
    </message>
    <message>
        <source>Add -ngl 99, and leave out -dev none.</source>
        <translation>请加上 -ngl 99，并去掉 -dev none。</translation>
    </message>
    <message>
        <source>Add a model that can be read.</source>
        <translation>请添加一个可读取的模型。</translation>
    </message>
    <message>
        <source>Add one in the Machines tab, or describe it with --gpu.</source>
        <translation>请在“机器”标签页中添加，或用 --gpu 描述。</translation>
    </message>
    <message>
        <source>Add one with `gguf-planner workers add`, or in the Machines tab.</source>
        <translation>请用 `gguf-planner workers add` 或在“机器”标签页中添加。</translation>
    </message>
    <message>
        <source>Add one, or loosen the selection.</source>
        <translation>请添加节点，或放宽筛选条件。</translation>
    </message>
    <message>
        <source>Add these lines with `sudo systemctl edit ollama`, then run `sudo systemctl restart ollama`.</source>
        <translation>用 `sudo systemctl edit ollama` 添加这几行，然后运行 `sudo systemctl restart ollama`。</translation>
    </message>
    <message>
        <source>Add {come}.</source>
        <translation>请加上 {come}。</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>All of it fits on the GPU if macOS lets that have {size}, until the next restart: {command}</source>
        <translation>若让 macOS 允许 GPU 使用 {size}，即可全部装入 GPU（重启前有效）：{command}</translation>
    </message>
    <message>
        <source>All {n} models stay loaded.</source>
        <translation>{n} 个模型都可保持加载。</translation>
    </message>
    <message>
        <source>Allow at least one token for each sequence.</source>
        <translation>每条序列至少要有一个 token。</translation>
    </message>
    <message>
        <source>An HTTP header for gguf-parser&apos;s requests</source>
        <translation>gguf-parser 请求所带的 HTTP 头</translation>
    </message>
    <message>
        <source>An address to download the model from</source>
        <translation>模型的下载地址</translation>
    </message>
    <message>
        <source>An address to download the projector from</source>
        <translation>投影器的下载地址</translation>
    </message>
    <message>
        <source>An earlier model has port {typed}, so this one gets {port}.</source>
        <translation>端口 {typed} 已分给前面的模型，因此此模型使用 {port}。</translation>
    </message>
    <message>
        <source>An image would become at least {fewest} tokens, and at most {most}.</source>
        <translation>一张图像将至少变成 {fewest} 个 token，却又至多 {most} 个。</translation>
    </message>
    <message>
        <source>An input can have only {count:,} tokens, the micro-batch.</source>
        <translation>单条输入最多 {count:,} token，即微批大小。</translation>
    </message>
    <message>
        <source>An input was longer than the micro-batch, which must hold all of it.</source>
        <translation>某条输入超出了微批大小，而微批必须容纳整条输入。</translation>
    </message>
    <message>
        <source>An n-gram table that drafting adds to</source>
        <translation>起草时会不断补充的 n-gram 表</translation>
    </message>
    <message>
        <source>An unsaved worker is written ssh://HOST.</source>
        <translation>未保存的节点请写成 ssh://HOST。</translation>
    </message>
    <message>
        <source>An upscaler&apos;s file</source>
        <translation>放大模型文件</translation>
    </message>
    <message>
        <source>As --cpu-mask, for prompts</source>
        <translation>同 --cpu-mask，用于提示词</translation>
    </message>
    <message>
        <source>As --cpu-mask, for the draft</source>
        <translation>同 --cpu-mask，用于草稿模型</translation>
    </message>
    <message>
        <source>As --cpu-mask-batch, for the draft</source>
        <translation>同 --cpu-mask-batch，用于草稿模型</translation>
    </message>
    <message>
        <source>As --cpu-moe, for the draft model</source>
        <translation>同 --cpu-moe，用于草稿模型</translation>
    </message>
    <message>
        <source>As --cpu-range, for prompts</source>
        <translation>同 --cpu-range，用于提示词</translation>
    </message>
    <message>
        <source>As --cpu-range, for the draft</source>
        <translation>同 --cpu-range，用于草稿模型</translation>
    </message>
    <message>
        <source>As --cpu-strict, for prompts</source>
        <translation>同 --cpu-strict，用于提示词</translation>
    </message>
    <message>
        <source>As --cpu-strict, for the draft</source>
        <translation>同 --cpu-strict，用于草稿模型</translation>
    </message>
    <message>
        <source>As --cpu-strict-batch, for the draft</source>
        <translation>同 --cpu-strict-batch，用于草稿模型</translation>
    </message>
    <message>
        <source>As --n-cpu-moe, for the draft model</source>
        <translation>同 --n-cpu-moe，用于草稿模型</translation>
    </message>
    <message>
        <source>As --poll, for prompts</source>
        <translation>同 --poll，用于提示词</translation>
    </message>
    <message>
        <source>As --poll, for the draft</source>
        <translation>同 --poll，用于草稿模型</translation>
    </message>
    <message>
        <source>As --poll-batch, for the draft</source>
        <translation>同 --poll-batch，用于草稿模型</translation>
    </message>
    <message>
        <source>As --prio, for prompts</source>
        <translation>同 --prio，用于提示词</translation>
    </message>
    <message>
        <source>As --prio, for the draft</source>
        <translation>同 --prio，用于草稿模型</translation>
    </message>
    <message>
        <source>As --prio-batch, for the draft</source>
        <translation>同 --prio-batch，用于草稿模型</translation>
    </message>
    <message>
        <source>As --threads, for the draft</source>
        <translation>同 --threads，用于草稿模型</translation>
    </message>
    <message>
        <source>As --threads-batch, for the draft</source>
        <translation>同 --threads-batch，用于草稿模型</translation>
    </message>
    <message>
        <source>As -ctk, for the draft</source>
        <translation>同 -ctk，用于草稿模型</translation>
    </message>
    <message>
        <source>As -ctv, for the draft</source>
        <translation>同 -ctv，用于草稿模型</translation>
    </message>
    <message>
        <source>As -dev, for the draft model</source>
        <translation>同 -dev，用于草稿模型</translation>
    </message>
    <message>
        <source>As -ot, for the draft model</source>
        <translation>同 -ot，用于草稿模型</translation>
    </message>
    <message>
        <source>As typed, llama-server would take a context of {context:,} tokens and run {where}{outcome}.</source>
        <translation>按当前输入，llama-server 会使用 {context:,} token 的上下文，{where}{outcome}。</translation>
    </message>
    <message>
        <source>As typed: {verdict}</source>
        <translation>按当前输入：{verdict}</translation>
    </message>
    <message>
        <source>At --gpu-memory-utilization {share:g}, vLLM&apos;s cache pool is {size}: less than one sequence of full length, so it would not start.</source>
        <translation>--gpu-memory-utilization 为 {share:g} 时，vLLM 的缓存池只有 {size}，容不下一条完整长度的序列，因此无法启动。</translation>
    </message>
    <message>
        <source>Auto</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Base frequency of the position encoding</source>
        <translation>位置编码的基频</translation>
    </message>
    <message>
        <source>Both models stay loaded.</source>
        <translation>两个模型都可保持加载。</translation>
    </message>
    <message>
        <source>Bound for typical sampling</source>
        <translation>典型采样的阈值</translation>
    </message>
    <message>
        <source>Build {build} has no -sm row on {backend}.</source>
        <translation>构建 {build} 在 {backend} 上不支持 -sm row。</translation>
    </message>
    <message>
        <source>Built-in tools that the model may call</source>
        <translation>模型可调用的内置工具</translation>
    </message>
    <message>
        <source>CLIP-H text encoder</source>
        <translation>CLIP-H 文本编码器</translation>
    </message>
    <message>
        <source>CPU threads for generating</source>
        <translation>用于生成的 CPU 线程数</translation>
    </message>
    <message>
        <source>CPU threads for reading prompts</source>
        <translation>用于读取提示词的 CPU 线程数</translation>
    </message>
    <message>
        <source>CUDA may number these GPUs differently, fastest first. Set CUDA_DEVICE_ORDER=PCI_BUS_ID to keep this order.</source>
        <translation>CUDA 对这些 GPU 的编号可能不同（最快的在前）。设置 CUDA_DEVICE_ORDER=PCI_BUS_ID 可保持此顺序。</translation>
    </message>
    <message>
        <source>Cache</source>
        <translation>缓存</translation>
    </message>
    <message>
        <source>Cannot load: {file} is in {count} raw pieces. Join them in order, with cat or copy /b.</source>
        <translation>无法加载：{file} 被直接切成了 {count} 段。请用 cat 或 copy /b 按顺序合并。</translation>
    </message>
    <message>
        <source>Change -np or -ub.</source>
        <translation>请修改 -np 或 -ub。</translation>
    </message>
    <message>
        <source>Change that, or export another format.</source>
        <translation>请修改该项，或导出为其他格式。</translation>
    </message>
    <message>
        <source>Change that, or leave the model out.</source>
        <translation>请修改该项，或去掉此模型。</translation>
    </message>
    <message>
        <source>Change the flags or the model, or update llama.cpp, and run it again.</source>
        <translation>请修改参数或更换模型，或更新 llama.cpp，然后重新运行。</translation>
    </message>
    <message>
        <source>Change the flags, or update llama.cpp.</source>
        <translation>请修改参数，或更新 llama.cpp。</translation>
    </message>
    <message>
        <source>Chat</source>
        <translation>聊天</translation>
    </message>
    <message>
        <source>Chat in the terminal</source>
        <translation>在终端中对话</translation>
    </message>
    <message>
        <source>Check --host and --port, or leave them out.</source>
        <translation>请检查 --host 和 --port，或将其去掉。</translation>
    </message>
    <message>
        <source>Check --override-kv first.</source>
        <translation>请先检查 --override-kv。</translation>
    </message>
    <message>
        <source>Check its name, the token and the network.</source>
        <translation>请检查名称、令牌和网络。</translation>
    </message>
    <message>
        <source>Check its path, and that every shard is there.</source>
        <translation>请检查路径，并确认所有分片都在。</translation>
    </message>
    <message>
        <source>Check its path, or download it again.</source>
        <translation>请检查路径，或重新下载。</translation>
    </message>
    <message>
        <source>Check that it is a language model&apos;s GGUF.</source>
        <translation>请确认它是语言模型的 GGUF。</translation>
    </message>
    <message>
        <source>Check that it is installed and can be run.</source>
        <translation>请确认它已安装且可以运行。</translation>
    </message>
    <message>
        <source>Check that it is still there, and its permissions.</source>
        <translation>请确认它仍然存在，并检查其权限。</translation>
    </message>
    <message>
        <source>Check that the disk has room, and try again.</source>
        <translation>请确认磁盘有足够空间，然后重试。</translation>
    </message>
    <message>
        <source>Check that the temporary folder is writable and has room.</source>
        <translation>请确认临时文件夹可写且有足够空间。</translation>
    </message>
    <message>
        <source>Check the file&apos;s size, and who may read it.</source>
        <translation>请检查文件的大小和读取权限。</translation>
    </message>
    <message>
        <source>Check the name, or search for a GGUF conversion.</source>
        <translation>请检查名称，或搜索其 GGUF 转换版本。</translation>
    </message>
    <message>
        <source>Check the path. For a file on a hub, write hf://owner/repo/file.gguf.</source>
        <translation>请检查路径。模型平台上的文件请写成 hf://owner/repo/file.gguf。</translation>
    </message>
    <message>
        <source>Check the port.</source>
        <translation>请检查端口。</translation>
    </message>
    <message>
        <source>Check the quotes and the indents there and just above. YAML indents with spaces.</source>
        <translation>请检查该行及其上方的引号和缩进。YAML 使用空格缩进。</translation>
    </message>
    <message>
        <source>Check the spelling, or search for it. If it is private, {login}.</source>
        <translation>请检查拼写，或直接搜索。如果是私有仓库，请{login}。</translation>
    </message>
    <message>
        <source>Checking the memory</source>
        <translation>正在检查内存</translation>
    </message>
    <message>
        <source>Checking what there is of {file}</source>
        <translation>正在校验 {file} 的已有部分</translation>
    </message>
    <message>
        <source>Choose a model&apos;s folder.</source>
        <translation>请选择模型文件夹。</translation>
    </message>
    <message>
        <source>Choose a smaller quant, or download it all the same with --yes.</source>
        <translation>请选择更小的量化，或加上 --yes 仍然下载。</translation>
    </message>
    <message>
        <source>Choose another build, or use the package manager.</source>
        <translation>请选择其他构建，或使用包管理器。</translation>
    </message>
    <message>
        <source>Choose another conversion of the model.</source>
        <translation>请选择该模型的其他转换版本。</translation>
    </message>
    <message>
        <source>Choose another folder.</source>
        <translation>请选择其他文件夹。</translation>
    </message>
    <message>
        <source>Choose another tag, or search Hugging Face for a GGUF of it.</source>
        <translation>请选择其他标签，或在 Hugging Face 上搜索它的 GGUF。</translation>
    </message>
    <message>
        <source>Choose from: {names}.</source>
        <translation>可选：{names}。</translation>
    </message>
    <message>
        <source>Choose one of: {names}.</source>
        <translation>请从中选择一个：{names}。</translation>
    </message>
    <message>
        <source>Choose one with no comma, other than {all!r} and {own!r}.</source>
        <translation>请选择不含逗号、且不是 {all!r} 或 {own!r} 的名称。</translation>
    </message>
    <message>
        <source>Choose the folder that you unpacked or built it in.</source>
        <translation>请选择解压或构建时所用的文件夹。</translation>
    </message>
    <message>
        <source>Choose the plain quant, which llama.cpp repacks by itself.</source>
        <translation>请选择普通量化，llama.cpp 会自行重排。</translation>
    </message>
    <message>
        <source>Close a program and retry.</source>
        <translation>请关闭某个程序后重试。</translation>
    </message>
    <message>
        <source>Close other programs, or take a smaller quant or a shorter context.</source>
        <translation>请关闭其他程序，或改用更小的量化、更短的上下文。</translation>
    </message>
    <message>
        <source>Coding agent</source>
        <translation>编程智能体</translation>
    </message>
    <message>
        <source>Collect timings</source>
        <translation>收集耗时数据</translation>
    </message>
    <message>
        <source>Colour the chat</source>
        <translation>为对话着色</translation>
    </message>
    <message>
        <source>Colour the log</source>
        <translation>为日志着色</translation>
    </message>
    <message>
        <source>Compute buffer&apos;s regrowth</source>
        <translation>计算缓冲区的再增长</translation>
    </message>
    <message>
        <source>Continue a last message from the assistant</source>
        <translation>续写助手的最后一条消息</translation>
    </message>
    <message>
        <source>Control vectors, each with a strength</source>
        <translation>控制向量，各带一个强度</translation>
    </message>
    <message>
        <source>Copy as vllm serve</source>
        <translation>复制为 vllm serve 命令</translation>
    </message>
    <message>
        <source>Copy the command, and run it yourself.</source>
        <translation>请复制命令后自行运行。</translation>
    </message>
    <message>
        <source>Copying {path}</source>
        <translation>正在复制 {path}</translation>
    </message>
    <message>
        <source>Cores to run on, as a hexadecimal mask</source>
        <translation>运行所用的核心，以十六进制掩码表示</translation>
    </message>
    <message>
        <source>Cores to run on, as first-last</source>
        <translation>运行所用的核心，以“起-止”表示</translation>
    </message>
    <message>
        <source>Correct it there, or remove it.</source>
        <translation>请在那里改正或删除它。</translation>
    </message>
    <message>
        <source>Correct it, or leave the flag out.</source>
        <translation>请改正，或去掉该参数。</translation>
    </message>
    <message>
        <source>Correct it. Without it the server would not be protected.</source>
        <translation>请改正它。去掉它，服务器就不再受保护。</translation>
    </message>
    <message>
        <source>Correct the file, and open it again.</source>
        <translation>请改正文件后重新打开。</translation>
    </message>
    <message>
        <source>Could not reach {host}: {reason}.</source>
        <translation>无法连接 {host}：{reason}。</translation>
    </message>
    <message>
        <source>Could not read {path}: {reason}.</source>
        <translation>无法读取 {path}：{reason}。</translation>
    </message>
    <message>
        <source>Could not run sh on {host}: {reason}.</source>
        <translation>无法在 {host} 上运行 sh：{reason}。</translation>
    </message>
    <message>
        <source>Could not save {path}: {reason}.</source>
        <translation>无法保存 {path}：{reason}。</translation>
    </message>
    <message>
        <source>Could not search {folder}: {reason}.</source>
        <translation>无法搜索 {folder}：{reason}。</translation>
    </message>
    <message>
        <source>Could not start {program}: {reason}.</source>
        <translation>无法启动 {program}：{reason}。</translation>
    </message>
    <message>
        <source>Could not unpack {file}: {reason}.</source>
        <translation>无法解压 {file}：{reason}。</translation>
    </message>
    <message>
        <source>Could not write {path}: {reason}.</source>
        <translation>无法写入 {path}：{reason}。</translation>
    </message>
    <message>
        <source>Curve of the moving temperature</source>
        <translation>动态温度的变化曲线</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Denoising steps</source>
        <translation>去噪步数</translation>
    </message>
    <message>
        <source>Describe it alone, or give each GPU as a size.</source>
        <translation>请单独描述它，或以显存大小给出每块 GPU。</translation>
    </message>
    <message>
        <source>Did you mean {suggestion}?</source>
        <translation>是不是想输入 {suggestion}？</translation>
    </message>
    <message>
        <source>Distilled guidance</source>
        <translation>蒸馏引导强度</translation>
    </message>
    <message>
        <source>Does not fit: {reason}.</source>
        <translation>装不下：{reason}。</translation>
    </message>
    <message>
        <source>Download it first.</source>
        <translation>请先下载。</translation>
    </message>
    <message>
        <source>Download the GGUF itself, not its page or its weights in another format.</source>
        <translation>请下载 GGUF 文件本身，而不是它的网页或其他格式的权重。</translation>
    </message>
    <message>
        <source>Download the model again, all from one repository.</source>
        <translation>请从同一个仓库重新下载整个模型。</translation>
    </message>
    <message>
        <source>Download the model first, or set TMPDIR to another disk.</source>
        <translation>请先下载模型，或把 TMPDIR 设到其他磁盘。</translation>
    </message>
    <message>
        <source>Download the pipeline&apos;s subfolders too.</source>
        <translation>请同时下载流水线的子文件夹。</translation>
    </message>
    <message>
        <source>Download the whole model.</source>
        <translation>请下载完整的模型。</translation>
    </message>
    <message>
        <source>Download them again, all from one revision.</source>
        <translation>请从同一个版本重新下载它们。</translation>
    </message>
    <message>
        <source>Downloading llama.cpp</source>
        <translation>正在下载 llama.cpp</translation>
    </message>
    <message>
        <source>Downloading the model</source>
        <translation>正在下载模型</translation>
    </message>
    <message>
        <source>Downloading {file}</source>
        <translation>正在下载 {file}</translation>
    </message>
    <message>
        <source>Draft&apos;s scratch pool</source>
        <translation>草稿模型的临时内存池</translation>
    </message>
    <message>
        <source>Drafting is left out: no MTP layers were found in this file.</source>
        <translation>未启用起草：此文件中没有 MTP 层。</translation>
    </message>
    <message>
        <source>Drop old tokens when the context is full</source>
        <translation>上下文已满时丢弃旧 token</translation>
    </message>
    <message>
        <source>Drop tokens this many deviations below the best</source>
        <translation>丢弃比最优值低这么多个标准差的 token</translation>
    </message>
    <message>
        <source>Drop tokens this much less likely than the best</source>
        <translation>丢弃概率低于最优值这一比例的 token</translation>
    </message>
    <message>
        <source>Each model needs a name of its own.</source>
        <translation>每个模型的名称不能重复。</translation>
    </message>
    <message>
        <source>Each of {users} users gets {count:,} tokens.</source>
        <translation>{users} 个用户各得 {count:,} token。</translation>
    </message>
    <message>
        <source>Each user gets only {count:,} tokens, the trained length.</source>
        <translation>每个用户只能得到 {count:,} token，即训练长度。</translation>
    </message>
    <message>
        <source>Each user gets {count:,} tokens.</source>
        <translation>每个用户可得 {count:,} token。</translation>
    </message>
    <message>
        <source>Embeddings</source>
        <translation>嵌入</translation>
    </message>
    <message>
        <source>Encoded images that are kept</source>
        <translation>保留的已编码图像数</translation>
    </message>
    <message>
        <source>End after one reply</source>
        <translation>回复一次后结束</translation>
    </message>
    <message>
        <source>Entry {number}</source>
        <translation>第 {number} 项</translation>
    </message>
    <message>
        <source>Excellent</source>
        <translation>优秀</translation>
    </message>
    <message>
        <source>Export for PowerShell.</source>
        <translation>请改为导出 PowerShell 命令。</translation>
    </message>
    <message>
        <source>FILE:SCALE, such as style.gguf:0.5</source>
        <translation> FILE:SCALE（如 style.gguf:0.5）</translation>
    </message>
    <message>
        <source>Fetch media from private addresses</source>
        <translation>允许从私有地址获取媒体</translation>
    </message>
    <message>
        <source>Finish its download.</source>
        <translation>请先完成下载。</translation>
    </message>
    <message>
        <source>Finish the download, or open the model on its hub.</source>
        <translation>请完成下载，或从模型平台打开该模型。</translation>
    </message>
    <message>
        <source>Fits {where}</source>
        <translation>装得下：{where}</translation>
    </message>
    <message>
        <source>Flash attention in the diffusion model</source>
        <translation>在扩散模型中使用 Flash Attention</translation>
    </message>
    <message>
        <source>Folder for saved slots</source>
        <translation>保存槽位的文件夹</translation>
    </message>
    <message>
        <source>For a GGUF, vLLM needs vllm-gguf-plugin.</source>
        <translation>vLLM 需要 vllm-gguf-plugin 才能加载 GGUF。</translation>
    </message>
    <message>
        <source>For benchmarks: a pretended accepted length</source>
        <translation>用于基准测试：假定的接受长度</translation>
    </message>
    <message>
        <source>For benchmarks: pretended acceptance rates</source>
        <translation>用于基准测试：假定的接受率</translation>
    </message>
    <message>
        <source>For the CPU alone, write none by itself.</source>
        <translation>若只用 CPU，请单独写 none。</translation>
    </message>
    <message>
        <source>For the draft model: {cause}</source>
        <translation>草稿模型：{cause}</translation>
    </message>
    <message>
        <source>For {shell} only.</source>
        <translation>仅适用于 {shell}。</translation>
    </message>
    <message>
        <source>Frames taken from each second of video</source>
        <translation>每秒视频抽取的帧数</translation>
    </message>
    <message>
        <source>Free each part&apos;s compute buffer after its step</source>
        <translation>每个组件的步骤结束后释放其计算缓冲区</translation>
    </message>
    <message>
        <source>From {program}.</source>
        <translation>来自 {program}。</translation>
    </message>
    <message>
        <source>Further shards, from any folder</source>
        <translation>其他分片，可位于任意文件夹</translation>
    </message>
    <message>
        <source>Fuse the experts&apos; operations</source>
        <translation>融合专家的运算</translation>
    </message>
    <message>
        <source>GGUF Planner cannot load {module}, which it needs.</source>
        <translation>GGUF Planner 无法加载所需的 {module}。</translation>
    </message>
    <message>
        <source>GPU layers</source>
        <translation>GPU 层数</translation>
    </message>
    <message>
        <source>GPUs</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>Get the build of llama.cpp for this GPU, and check it with `llama-server --list-devices`.</source>
        <translation>请获取适用于此 GPU 的 llama.cpp 构建，并用 `llama-server --list-devices` 检查。</translation>
    </message>
    <message>
        <source>GitHub gives no digest for {file}, so it cannot be checked.</source>
        <translation>GitHub 未提供 {file} 的摘要，因此无法校验。</translation>
    </message>
    <message>
        <source>GitHub refuses this computer for now: it allows 60 requests an hour.</source>
        <translation>GitHub 暂时拒绝了这台电脑的请求：每小时只允许 60 次。</translation>
    </message>
    <message>
        <source>Give --lora an adapter that was made for this model.</source>
        <translation>请为 --lora 指定为此模型制作的适配器。</translation>
    </message>
    <message>
        <source>Give --mmproj an mmproj file.</source>
        <translation>请为 --mmproj 指定 mmproj 文件。</translation>
    </message>
    <message>
        <source>Give --vae a VAE for {family}.</source>
        <translation>请为 --vae 指定适用于 {family} 的 VAE。</translation>
    </message>
    <message>
        <source>Give -c a number of tokens.</source>
        <translation>请为 -c 指定 token 数。</translation>
    </message>
    <message>
        <source>Give -mmdev one name.</source>
        <translation>请只为 -mmdev 指定一个名称。</translation>
    </message>
    <message>
        <source>Give GB/s, above zero.</source>
        <translation>请给出大于零的 GB/s 数值。</translation>
    </message>
    <message>
        <source>Give LM Studio the model.</source>
        <translation>把模型导入 LM Studio。</translation>
    </message>
    <message>
        <source>Give a GGUF file or a folder.</source>
        <translation>请给出 GGUF 文件或文件夹。</translation>
    </message>
    <message>
        <source>Give a JSON file with one family or a list of them, in Xinference&apos;s form or GGUF Planner&apos;s.</source>
        <translation>请给出包含一个或多个模型系列的 JSON 文件，采用 Xinference 或 GGUF Planner 的格式。</translation>
    </message>
    <message>
        <source>Give a count from 1 to {most}.</source>
        <translation>请输入 1 到 {most} 之间的数。</translation>
    </message>
    <message>
        <source>Give a count of tokens, or max.</source>
        <translation>请给出 token 数，或填 max。</translation>
    </message>
    <message>
        <source>Give a count, or max.</source>
        <translation>请给出数量，或填 max。</translation>
    </message>
    <message>
        <source>Give a size like 24GiB, or --no-gpu.</source>
        <translation>请给出大小（如 24GiB），或使用 --no-gpu。</translation>
    </message>
    <message>
        <source>Give a size like 32GiB.</source>
        <translation>请给出大小，如 32GiB。</translation>
    </message>
    <message>
        <source>Give an --image-min-tokens that is no more than --image-max-tokens.</source>
        <translation>--image-min-tokens 不能大于 --image-max-tokens。</translation>
    </message>
    <message>
        <source>Give it as http://host:port or socks5://host:port.</source>
        <translation>请写成 http://host:port 或 socks5://host:port。</translation>
    </message>
    <message>
        <source>Give it the file of the {part}.</source>
        <translation>请为它指定{part}的文件。</translation>
    </message>
    <message>
        <source>Give it to --mmproj, and the model to -m.</source>
        <translation>请把它传给 --mmproj，把模型传给 -m。</translation>
    </message>
    <message>
        <source>Give its generation and lanes, as in 4x8, or 4x16,3x4 for two GPUs.</source>
        <translation>请给出代数和通道数，例如 4x8；两个 GPU 则写成 4x16,3x4。</translation>
    </message>
    <message>
        <source>Give one of them.</source>
        <translation>请只给出其中一个。</translation>
    </message>
    <message>
        <source>Give one with -m or -hf.</source>
        <translation>请用 -m 或 -hf 指定模型。</translation>
    </message>
    <message>
        <source>Give only its last run, or its last few thousand lines.</source>
        <translation>请只提供最后一次运行的日志，或最后几千行。</translation>
    </message>
    <message>
        <source>Give the model, and this file as --flags.</source>
        <translation>请指定模型，并把此文件传给 --flags。</translation>
    </message>
    <message>
        <source>Give the path of a file that holds it.</source>
        <translation>请给出包含它的文件的路径。</translation>
    </message>
    <message>
        <source>Give the whole log. Running with -lv 4 makes it say more.</source>
        <translation>请提供完整日志。加上 -lv 4 运行可输出更多信息。</translation>
    </message>
    <message>
        <source>Give the worker a host name or an IPv4 address.</source>
        <translation>请为节点指定主机名或 IPv4 地址。</translation>
    </message>
    <message>
        <source>Give what llama-server printed, from its start to its end.</source>
        <translation>请提供 llama-server 从开始到结束的全部输出。</translation>
    </message>
    <message>
        <source>Give what llama-server printed.</source>
        <translation>请提供 llama-server 的输出。</translation>
    </message>
    <message>
        <source>Give zero or more.</source>
        <translation>请给出不小于零的值。</translation>
    </message>
    <message>
        <source>Give {most} at most.</source>
        <translation>最多只能给出 {most} 块。</translation>
    </message>
    <message>
        <source>Go on past the end token</source>
        <translation>遇到结束 token 后继续生成</translation>
    </message>
    <message>
        <source>Good</source>
        <translation>良好</translation>
    </message>
    <message>
        <source>Growth of the DRY penalty</source>
        <translation>DRY 惩罚的增长率</translation>
    </message>
    <message>
        <source>Guide speech word by word</source>
        <translation>逐词引导语音</translation>
    </message>
    <message>
        <source>Headers that they may send</source>
        <translation>它们可发送的请求头</translation>
    </message>
    <message>
        <source>Height</source>
        <translation>高度</translation>
    </message>
    <message>
        <source>How alike a prompt must be to reuse a slot</source>
        <translation>提示词需要多相似才能复用槽位</translation>
    </message>
    <message>
        <source>How closely the prompt is followed</source>
        <translation>遵循提示词的程度</translation>
    </message>
    <message>
        <source>How far the temperature may move</source>
        <translation>温度可变动的范围</translation>
    </message>
    <message>
        <source>How fast adaptive sampling forgets</source>
        <translation>自适应采样的遗忘速度</translation>
    </message>
    <message>
        <source>How hard idle threads spin, from 0 to 100</source>
        <translation>空闲线程的轮询强度，0 到 100</translation>
    </message>
    <message>
        <source>How hard the model thinks</source>
        <translation>模型的思考力度</translation>
    </message>
    <message>
        <source>How long gguf-parser keeps a fetched header</source>
        <translation>gguf-parser 保留已获取文件头的时长</translation>
    </message>
    <message>
        <source>How much to log; 4 shows buffer sizes</source>
        <translation>日志详细程度；4 会显示缓冲区大小</translation>
    </message>
    <message>
        <source>How often the likeliest tokens are excluded</source>
        <translation>排除最可能 token 的概率</translation>
    </message>
    <message>
        <source>How the draft picks its tokens</source>
        <translation>草稿模型选取 token 的方式</translation>
    </message>
    <message>
        <source>How thoughts are read</source>
        <translation>思考内容的解析方式</translation>
    </message>
    <message>
        <source>How threads are spread over NUMA nodes</source>
        <translation>线程在 NUMA 节点上的分布方式</translation>
    </message>
    <message>
        <source>How tool calls are read</source>
        <translation>工具调用的解析方式</translation>
    </message>
    <message>
        <source>If it stopped there, give the log with its last lines.</source>
        <translation>如果它就停在那里，请提供包含最后几行的日志。</translation>
    </message>
    <message>
        <source>If that is not enough, close other programs or take a smaller quant.</source>
        <translation>如果仍然不够，请关闭其他程序或改用更小的量化。</translation>
    </message>
    <message>
        <source>Image tokens encoded at once</source>
        <translation>一次编码的图像 token 数</translation>
    </message>
    <message>
        <source>Images for each request</source>
        <translation>每个请求生成的图像数</translation>
    </message>
    <message>
        <source>In Ollama, -c is num_ctx, -ngl is num_gpu and -np is OLLAMA_NUM_PARALLEL.</source>
        <translation>在 Ollama 中，-c 对应 num_ctx，-ngl 对应 num_gpu，-np 对应 OLLAMA_NUM_PARALLEL。</translation>
    </message>
    <message>
        <source>In that folder, make the model. Then choose {name} in Ollama.</source>
        <translation>在该文件夹中创建模型，然后在 Ollama 中选择 {name}。</translation>
    </message>
    <message>
        <source>Inputs of {prompt:,} tokens, with every slot kept busy.</source>
        <translation>每条输入 {prompt:,} token，所有槽位持续满载。</translation>
    </message>
    <message>
        <source>Install GGUF Planner again.</source>
        <translation>请重新安装 GGUF Planner。</translation>
    </message>
    <message>
        <source>Install llama.cpp, or name it with --llama-server or in the settings.</source>
        <translation>请安装 llama.cpp，或用 --llama-server 或在设置中指定其位置。</translation>
    </message>
    <message>
        <source>Install the GPU&apos;s runtime, or take the Vulkan build.</source>
        <translation>请安装 GPU 的运行时，或改用 Vulkan 构建。</translation>
    </message>
    <message>
        <source>Interleave rows while loading</source>
        <translation>加载时交错排列各行</translation>
    </message>
    <message>
        <source>It could not spare {size}.</source>
        <translation>它腾不出 {size}。</translation>
    </message>
    <message>
        <source>It has no cmd.</source>
        <translation>它没有 cmd。</translation>
    </message>
    <message>
        <source>It has no label or GPU that matches {names}.</source>
        <translation>它没有与 {names} 匹配的标签或 GPU。</translation>
    </message>
    <message>
        <source>It is no Modelfile: it has no FROM and no PARAMETER.</source>
        <translation>这不是 Modelfile：既没有 FROM，也没有 PARAMETER。</translation>
    </message>
    <message>
        <source>It is not a llama-server, so its memory is not counted.</source>
        <translation>它不是 llama-server，因此不计其内存。</translation>
    </message>
    <message>
        <source>It is planned as one device of unknown size.</source>
        <translation>暂按一个大小未知的设备规划。</translation>
    </message>
    <message>
        <source>It is tight.</source>
        <translation>但余量很小。</translation>
    </message>
    <message>
        <source>It may be a vocabulary alone: open the model itself.</source>
        <translation>它可能只是词表，请打开模型本身。</translation>
    </message>
    <message>
        <source>It may have expired: {login}.</source>
        <translation>它可能已过期：请{login}。</translation>
    </message>
    <message>
        <source>It names no model.</source>
        <translation>它没有指定模型。</translation>
    </message>
    <message>
        <source>It needed at least {size}, and had {free} free.</source>
        <translation>至少需要 {size}，而当时可用 {free}。</translation>
    </message>
    <message>
        <source>It needs {program}, and a stack is of llama-server&apos;s models.</source>
        <translation>它需要 {program}，而组合只能包含 llama-server 的模型。</translation>
    </message>
    <message>
        <source>It sees {device} without using it, so a CUDA context is counted there. CUDA_VISIBLE_DEVICES in place of flags that name GPUs would spare it.</source>
        <translation>它能看到 {device} 却不使用，因此在那里计入了一个 CUDA 上下文。用 CUDA_VISIBLE_DEVICES 代替指定 GPU 的参数即可省去。</translation>
    </message>
    <message>
        <source>It serves a whole folder, and names no model.</source>
        <translation>它提供的是整个文件夹，没有指定模型。</translation>
    </message>
    <message>
        <source>It serves one client at a time, so it may be in use.</source>
        <translation>它一次只服务一个客户端，可能正被占用。</translation>
    </message>
    <message>
        <source>It serves {slots} of the {users} users at a time, and the others wait.</source>
        <translation>{users} 位用户中每次只服务 {slots} 位，其余用户需要等待。</translation>
    </message>
    <message>
        <source>It takes more memory than macOS gives the GPU, so it may be slow or fail later.</source>
        <translation>它所需的内存超过 macOS 分给 GPU 的上限，因此可能变慢或稍后失败。</translation>
    </message>
    <message>
        <source>It takes {most} values at most.</source>
        <translation>最多接受 {most} 个值。</translation>
    </message>
    <message>
        <source>It then stays loaded beside {names}.</source>
        <translation>这样它就能与 {names} 同时保持加载。</translation>
    </message>
    <message>
        <source>It writes {generate} tokens/s, and reads {prompt}.</source>
        <translation>生成速度为 {generate} token/s，读取速度为 {prompt} token/s。</translation>
    </message>
    <message>
        <source>Its RAM cannot be read on that system. Give it with --ram.</source>
        <translation>在该系统上无法读取其内存。请用 --ram 指定。</translation>
    </message>
    <message>
        <source>Its header may be damaged: download it again.</source>
        <translation>其文件头可能已损坏：请重新下载。</translation>
    </message>
    <message>
        <source>Its models are in {name}. Open that file.</source>
        <translation>它的模型在 {name} 中，请打开该文件。</translation>
    </message>
    <message>
        <source>Join them into one file first.</source>
        <translation>请先把它们合并为一个文件。</translation>
    </message>
    <message>
        <source>KEY=TYPE:VALUE, where TYPE is int, float, bool or str</source>
        <translation> KEY=TYPE:VALUE（TYPE 为 int、float、bool 或 str）</translation>
    </message>
    <message>
        <source>Keep all of them in one folder, under their own names (…-00001-of-{count:05}.gguf).</source>
        <translation>请把它们全部放在同一文件夹中，并保持原文件名（…-00001-of-{count:05}.gguf）。</translation>
    </message>
    <message>
        <source>Keep earlier thoughts in the chat</source>
        <translation>在对话中保留之前的思考内容</translation>
    </message>
    <message>
        <source>Keep that tensor in RAM with -ot.</source>
        <translation>请用 -ot 把该张量留在内存中。</translation>
    </message>
    <message>
        <source>Keep the ControlNet in RAM</source>
        <translation>把 ControlNet 放在内存中</translation>
    </message>
    <message>
        <source>Keep weights in RAM, and copy each part to the GPU for its step</source>
        <translation>把权重放在内存中，每个组件轮到时再复制到 GPU</translation>
    </message>
    <message>
        <source>Keys of fewer than 8 bits ruin the output of Qwen2 and Qwen2.5 models. Use -ctk q8_0 or f16.</source>
        <translation>低于 8 比特的 K 缓存会毁掉 Qwen2 和 Qwen2.5 模型的输出。请使用 -ctk q8_0 或 f16。</translation>
    </message>
    <message>
        <source>Labels for the model</source>
        <translation>模型的标签</translation>
    </message>
    <message>
        <source>Latent attention cannot use an f8_e4m3 cache.</source>
        <translation>潜在注意力不能使用 f8_e4m3 缓存。</translation>
    </message>
    <message>
        <source>Later plans do not use it: {reason}.</source>
        <translation>之后的方案不会采用它：{reason}。</translation>
    </message>
    <message>
        <source>Later plans for models of this size use it.</source>
        <translation>之后为同等大小的模型规划时会采用它。</translation>
    </message>
    <message>
        <source>Leave it out, or update llama.cpp.</source>
        <translation>请去掉它，或更新 llama.cpp。</translation>
    </message>
    <message>
        <source>Leave it out.</source>
        <translation>请去掉它。</translation>
    </message>
    <message>
        <source>Leave out --rpc-workers, or open a GGUF text model.</source>
        <translation>请去掉 --rpc-workers，或打开 GGUF 文本模型。</translation>
    </message>
    <message>
        <source>Leave out -ctk and -ctv.</source>
        <translation>请去掉 -ctk 和 -ctv。</translation>
    </message>
    <message>
        <source>Leave out -mg.</source>
        <translation>请去掉 -mg。</translation>
    </message>
    <message>
        <source>Leave out -sm.</source>
        <translation>请去掉 -sm。</translation>
    </message>
    <message>
        <source>Leave out {gone}.</source>
        <translation>请去掉 {gone}。</translation>
    </message>
    <message>
        <source>Leave some out.</source>
        <translation>请去掉一些。</translation>
    </message>
    <message>
        <source>Leave the RAM out, or name the computer&apos;s real size.</source>
        <translation>请不要填写内存，或填写该电脑的实际容量。</translation>
    </message>
    <message>
        <source>Leave the system out, or choose another.</source>
        <translation>请不要指定系统，或另选一个。</translation>
    </message>
    <message>
        <source>Left out, since {program} has no such setting: {flags}.</source>
        <translation>{program} 没有对应的设置，已略去：{flags}。</translation>
    </message>
    <message>
        <source>Let clients change settings</source>
        <translation>允许客户端修改设置</translation>
    </message>
    <message>
        <source>Let new requests join a running batch</source>
        <translation>允许新请求加入正在运行的批次</translation>
    </message>
    <message>
        <source>Let the MCP relay reach private addresses</source>
        <translation>允许 MCP 中继访问私有地址</translation>
    </message>
    <message>
        <source>Let the model call tools</source>
        <translation>允许模型调用工具</translation>
    </message>
    <message>
        <source>Let the router load models on request</source>
        <translation>允许路由器按需加载模型</translation>
    </message>
    <message>
        <source>Let them send credentials</source>
        <translation>允许它们发送凭据</translation>
    </message>
    <message>
        <source>Line {line} has a list or a mapping where text belongs.</source>
        <translation>第 {line} 行应为文本，却是列表或映射。</translation>
    </message>
    <message>
        <source>Line {line} is not valid YAML.</source>
        <translation>第 {line} 行不是有效的 YAML。</translation>
    </message>
    <message>
        <source>Line {line} of {file} is not a setting.</source>
        <translation>{file} 的第 {line} 行不是设置项。</translation>
    </message>
    <message>
        <source>Line {line}: {message}</source>
        <translation>第 {line} 行：{message}</translation>
    </message>
    <message>
        <source>List the repository&apos;s files again.</source>
        <translation>请重新列出仓库的文件。</translation>
    </message>
    <message>
        <source>LoRA adapters, each with a strength</source>
        <translation>LoRA 适配器，各带一个强度</translation>
    </message>
    <message>
        <source>Load adapters switched off</source>
        <translation>加载适配器但不启用</translation>
    </message>
    <message>
        <source>Load it there, or with this command, which takes the rest from those settings.</source>
        <translation>在那里加载模型，或使用此命令，其余选项会沿用那些设置。</translation>
    </message>
    <message>
        <source>Load no vision or audio part</source>
        <translation>不加载视觉和音频组件</translation>
    </message>
    <message>
        <source>Loading the weights</source>
        <translation>正在加载权重</translation>
    </message>
    <message>
        <source>Log as lines of JSON</source>
        <translation>以 JSON 行格式记录日志</translation>
    </message>
    <message>
        <source>Log everything</source>
        <translation>记录所有日志</translation>
    </message>
    <message>
        <source>Log nothing</source>
        <translation>不记录日志</translation>
    </message>
    <message>
        <source>Log to this file</source>
        <translation>把日志写入此文件</translation>
    </message>
    <message>
        <source>Long documents</source>
        <translation>长文档</translation>
    </message>
    <message>
        <source>Longest ngram-mod draft</source>
        <translation>ngram-mod 草稿的最大长度</translation>
    </message>
    <message>
        <source>Longest repeat that DRY allows</source>
        <translation>DRY 允许的最长重复</translation>
    </message>
    <message>
        <source>Longest side of an image given to the projector</source>
        <translation>交给投影器的图像的最长边</translation>
    </message>
    <message>
        <source>Look at its log.</source>
        <translation>请查看其日志。</translation>
    </message>
    <message>
        <source>Look for a flag whose value is empty, or for a space that is not quoted.</source>
        <translation>请检查是否有参数的值为空，或有空格未加引号。</translation>
    </message>
    <message>
        <source>Look for bad numbers in the weights while loading</source>
        <translation>加载时检查权重中的异常数值</translation>
    </message>
    <message>
        <source>Looking for llama.cpp&apos;s release</source>
        <translation>正在查找 llama.cpp 的发行版</translation>
    </message>
    <message>
        <source>Lossless</source>
        <translation>无损</translation>
    </message>
    <message>
        <source>Lower -c, or use a smaller cache type.</source>
        <translation>请调低 -c，或改用更小的缓存类型。</translation>
    </message>
    <message>
        <source>Lower -ub or the context.</source>
        <translation>请调低 -ub 或缩短上下文。</translation>
    </message>
    <message>
        <source>Lower it, or describe more GPUs with --gpu.</source>
        <translation>请调低它，或用 --gpu 描述更多 GPU。</translation>
    </message>
    <message>
        <source>MIG is on, and a program gets one slice: plans use {slice}. Put another slice&apos;s UUID in CUDA_VISIBLE_DEVICES to plan for that one.</source>
        <translation>已开启 MIG，每个程序只能使用一个切片：方案使用 {slice}。若要为其他切片规划，请把它的 UUID 写入 CUDA_VISIBLE_DEVICES。</translation>
    </message>
    <message>
        <source>Make one empty run after loading</source>
        <translation>加载后空跑一次以预热</translation>
    </message>
    <message>
        <source>Makes gguf-parser assume range support</source>
        <translation>让 gguf-parser 假定服务器支持范围请求</translation>
    </message>
    <message>
        <source>Makes gguf-parser fetch the header again</source>
        <translation>让 gguf-parser 重新获取文件头</translation>
    </message>
    <message>
        <source>Makes gguf-parser ignore the proxy</source>
        <translation>让 gguf-parser 忽略代理</translation>
    </message>
    <message>
        <source>Makes gguf-parser look host names up again</source>
        <translation>让 gguf-parser 重新解析主机名</translation>
    </message>
    <message>
        <source>Makes gguf-parser trust any certificate</source>
        <translation>让 gguf-parser 信任任何证书</translation>
    </message>
    <message>
        <source>Making the context</source>
        <translation>正在创建上下文</translation>
    </message>
    <message>
        <source>Mark each log line with its level</source>
        <translation>在每行日志前标注级别</translation>
    </message>
    <message>
        <source>Mark each log line with the time</source>
        <translation>在每行日志前标注时间</translation>
    </message>
    <message>
        <source>Matches that ngram-map-k needs</source>
        <translation>ngram-map-k 所需的匹配次数</translation>
    </message>
    <message>
        <source>Matches that ngram-map-k4v needs</source>
        <translation>ngram-map-k4v 所需的匹配次数</translation>
    </message>
    <message>
        <source>Matches that ngram-simple needs</source>
        <translation>ngram-simple 所需的匹配次数</translation>
    </message>
    <message>
        <source>May fit {where}, if {condition}.</source>
        <translation>可能装得下：{where}，前提是 {condition}。</translation>
    </message>
    <message>
        <source>May run slowly from disk, if {condition}.</source>
        <translation>可能可以从磁盘缓慢运行，前提是 {condition}。</translation>
    </message>
    <message>
        <source>Mean pooling needs {slots} slots to divide a micro-batch of {tokens}.</source>
        <translation>平均池化要求槽位数 {slots} 能整除微批大小 {tokens}。</translation>
    </message>
    <message>
        <source>Measure again.</source>
        <translation>请重新测量。</translation>
    </message>
    <message>
        <source>Mend or delete it. Until then it is not used or changed.</source>
        <translation>请修复或删除它。在此之前，它不会被使用或改动。</translation>
    </message>
    <message>
        <source>Mend what that line names, or look it up among llama.cpp&apos;s issues.</source>
        <translation>请修正该行指出的问题，或在 llama.cpp 的 issue 中查找它。</translation>
    </message>
    <message>
        <source>Methods that they may use</source>
        <translation>它们可使用的方法</translation>
    </message>
    <message>
        <source>MiB ({low} or more), or a size such as 8GiB</source>
        <translation> MiB 数（不小于 {low}）或大小（如 8GiB）</translation>
    </message>
    <message>
        <source>MiB for all GPUs or for each, such as 1024,512</source>
        <translation>所有 GPU 或各 GPU 的 MiB 数（如 1024,512）</translation>
    </message>
    <message>
        <source>MiB that the router leaves free</source>
        <translation>路由器保留的空闲 MiB 数</translation>
    </message>
    <message>
        <source>Mirostat version; 0 is off</source>
        <translation>Mirostat 版本；0 为关闭</translation>
    </message>
    <message>
        <source>Mirostat&apos;s learning rate</source>
        <translation>Mirostat 的学习率</translation>
    </message>
    <message>
        <source>Mirostat&apos;s target entropy</source>
        <translation>Mirostat 的目标熵</translation>
    </message>
    <message>
        <source>Most MiB for attention scores</source>
        <translation>注意力分数最多占用的 MiB 数</translation>
    </message>
    <message>
        <source>Most models that the router keeps loaded</source>
        <translation>路由器最多同时加载的模型数</translation>
    </message>
    <message>
        <source>Most sequences in one step</source>
        <translation>每步最多处理的序列数</translation>
    </message>
    <message>
        <source>Most tokens in a reply</source>
        <translation>一次回复的最大 token 数</translation>
    </message>
    <message>
        <source>Most tokens in one step</source>
        <translation>每步最多处理的 token 数</translation>
    </message>
    <message>
        <source>Most tokens of thought</source>
        <translation>思考的最大 token 数</translation>
    </message>
    <message>
        <source>NVIDIA&apos;s driver (NVML error {code})</source>
        <translation>NVIDIA 驱动（NVML 错误 {code}）</translation>
    </message>
    <message>
        <source>Name a repository, such as owner/repo:Q4_K_M.</source>
        <translation>请指定仓库，如 owner/repo:Q4_K_M。</translation>
    </message>
    <message>
        <source>Name the GPU, or give its bandwidth.</source>
        <translation>请指明 GPU 型号，或给出其带宽。</translation>
    </message>
    <message>
        <source>Name the one numbered 00001.</source>
        <translation>请指定编号为 00001 的分片。</translation>
    </message>
    <message>
        <source>No GPU is in use: llama.cpp could not start the GPU&apos;s driver, or found no device.</source>
        <translation>未使用 GPU：llama.cpp 无法启动 GPU 驱动，或没有找到设备。</translation>
    </message>
    <message>
        <source>No GPU is in use: llama.cpp found one, and put no layer on it.</source>
        <translation>未使用 GPU：llama.cpp 找到了 GPU，但没有把任何层放上去。</translation>
    </message>
    <message>
        <source>No GPU is in use: this build of llama.cpp found none.</source>
        <translation>未使用 GPU：此 llama.cpp 构建没有找到 GPU。</translation>
    </message>
    <message>
        <source>No GPU was found{reasons}, so plans use the CPU. Describe a GPU to plan for one.</source>
        <translation>未找到 GPU{reasons}，因此按 CPU 规划。可以描述一块 GPU 来规划。</translation>
    </message>
    <message>
        <source>No context lets this model stay wholly on the GPUs.</source>
        <translation>无论上下文多短，此模型都无法全部放在 GPU 上。</translation>
    </message>
    <message>
        <source>No context lets this model stay {where}, so this is the best plan for {context:,} tokens.</source>
        <translation>无论上下文多短，此模型都无法{where}，因此给出 {context:,} token 下的最佳方案。</translation>
    </message>
    <message>
        <source>No llama-server was found, so {flag} is kept. b{build} lacks it.</source>
        <translation>未找到 llama-server，因此保留 {flag}。b{build} 没有此参数。</translation>
    </message>
    <message>
        <source>No llama-server was found, so {flag} is kept. b{build} takes {newer}.</source>
        <translation>未找到 llama-server，因此保留 {flag}。b{build} 使用 {newer}。</translation>
    </message>
    <message>
        <source>No model could be planned.</source>
        <translation>没有可规划的模型。</translation>
    </message>
    <message>
        <source>No profile is called {name!r}.</source>
        <translation>没有名为 {name!r} 的配置。</translation>
    </message>
    <message>
        <source>No profile or worker is called {name!r}.</source>
        <translation>没有名为 {name!r} 的配置或节点。</translation>
    </message>
    <message>
        <source>No quant fits this machine&apos;s memory: the smallest would be read from disk, slowly.</source>
        <translation>这台机器的内存装不下任何量化：最小的也要从磁盘读取，速度很慢。</translation>
    </message>
    <message>
        <source>No quant fits this machine.</source>
        <translation>这台机器装不下任何量化。</translation>
    </message>
    <message>
        <source>No quant is quick enough on this machine for this purpose. A smaller model would serve better.</source>
        <translation>在这台机器上，没有哪种量化对此用途足够快。更小的模型会更合适。</translation>
    </message>
    <message>
        <source>No quant is quick enough with the placement that was typed. One may be, without it.</source>
        <translation>按输入的放置参数，没有够快的量化。去掉后或许有。</translation>
    </message>
    <message>
        <source>No runtime is called {name!r}.</source>
        <translation>没有名为 {name!r} 的运行时。</translation>
    </message>
    <message>
        <source>No worker can be used.</source>
        <translation>没有可用的节点。</translation>
    </message>
    <message>
        <source>No worker could open {path}.</source>
        <translation>没有节点能打开 {path}。</translation>
    </message>
    <message>
        <source>No worker is called {name!r}.</source>
        <translation>没有名为 {name!r} 的节点。</translation>
    </message>
    <message>
        <source>No worker matches {text!r}.</source>
        <translation>没有与 {text!r} 匹配的节点。</translation>
    </message>
    <message>
        <source>None of the components in the {index} of {name} has weights.</source>
        <translation>{name} 的 {index} 中所列的组件都没有权重。</translation>
    </message>
    <message>
        <source>Not runnable alone. Missing, and not counted: {parts}. Add each file with its flag.</source>
        <translation>不能单独运行。缺少且未计入：{parts}。请用相应参数添加各个文件。</translation>
    </message>
    <message>
        <source>Nothing is wrong in this log.</source>
        <translation>此日志中没有问题。</translation>
    </message>
    <message>
        <source>Nothing is wrong in this log. The model is on the CPU.</source>
        <translation>此日志中没有问题。模型在 CPU 上运行。</translation>
    </message>
    <message>
        <source>Nothing of it was kept. Try again, or use another hub or mirror.</source>
        <translation>该文件未予保留。请重试，或改用其他模型平台或镜像。</translation>
    </message>
    <message>
        <source>Now set for each kind of n-gram drafting</source>
        <translation>现已改为按每种 n-gram 起草方式分别设置</translation>
    </message>
    <message>
        <source>Off</source>
        <translation>关</translation>
    </message>
    <message>
        <source>Offer tools without an API key</source>
        <translation>无需 API 密钥即可使用工具</translation>
    </message>
    <message>
        <source>Ollama can load it. For llama-server, choose a GGUF of this model from Hugging Face.</source>
        <translation>Ollama 可以加载它。若要用 llama-server，请从 Hugging Face 选择此模型的 GGUF。</translation>
    </message>
    <message>
        <source>Ollama gives this kind of model one slot, so requests wait their turn.</source>
        <translation>Ollama 只给这类模型一个槽位，因此请求需要排队。</translation>
    </message>
    <message>
        <source>Ollama keeps experts in RAM by itself, but only while num_gpu (-ngl) is not set.</source>
        <translation>Ollama 会自行把专家留在内存中，但仅限未设置 num_gpu（-ngl）时。</translation>
    </message>
    <message>
        <source>Ollama shortens the context to {count:,} tokens, the trained length.</source>
        <translation>Ollama 会把上下文缩短到 {count:,} token，即训练长度。</translation>
    </message>
    <message>
        <source>Ollama takes one type for keys and values: f16, q8_0 or q4_0.</source>
        <translation>Ollama 的 K、V 缓存只能用同一种类型：f16、q8_0 或 q4_0。</translation>
    </message>
    <message>
        <source>Ollama&apos;s manifest {path} could not be read. Pull {name} again.</source>
        <translation>无法读取 Ollama 的清单 {path}。请重新拉取 {name}。</translation>
    </message>
    <message>
        <source>Ollama&apos;s registry has no search: give an exact name, such as qwen3:8b.</source>
        <translation>Ollama 的模型库不支持搜索：请给出确切名称，如 qwen3:8b。</translation>
    </message>
    <message>
        <source>On</source>
        <translation>开</translation>
    </message>
    <message>
        <source>On Windows, turn developer mode on.</source>
        <translation>在 Windows 上，请开启开发者模式。</translation>
    </message>
    <message>
        <source>On the CPU, VLLM_CPU_KVCACHE_SPACE sets the size of vLLM&apos;s cache pool.</source>
        <translation>在 CPU 上，vLLM 缓存池的大小由 VLLM_CPU_KVCACHE_SPACE 决定。</translation>
    </message>
    <message>
        <source>One buffer is larger than the GPU&apos;s driver allows.</source>
        <translation>某个缓冲区超出了 GPU 驱动允许的大小。</translation>
    </message>
    <message>
        <source>Only ik_llama.cpp can load {types} tensors. The figures follow llama.cpp&apos;s rules.</source>
        <translation>只有 ik_llama.cpp 能加载 {types} 张量。数值按 llama.cpp 的规则计算。</translation>
    </message>
    <message>
        <source>Only llama.cpp on a big-endian computer, such as IBM Z, loads it.</source>
        <translation>只有大端序电脑（如 IBM Z）上的 llama.cpp 才能加载它。</translation>
    </message>
    <message>
        <source>Only one at a time can stay loaded.</source>
        <translation>同一时间只能保持加载一个。</translation>
    </message>
    <message>
        <source>Only your own families can be removed.</source>
        <translation>只能移除你自己添加的模型系列。</translation>
    </message>
    <message>
        <source>Only your shell knows {text}, so {name} is left out.</source>
        <translation>只有你的 shell 知道 {text} 的值，因此已略去 {name}。</translation>
    </message>
    <message>
        <source>Open a diffusion model.</source>
        <translation>请打开扩散模型。</translation>
    </message>
    <message>
        <source>Open a folder or repository that has the weights.</source>
        <translation>请打开含有权重的文件夹或仓库。</translation>
    </message>
    <message>
        <source>Open a part of it.</source>
        <translation>请只打开其中一部分。</translation>
    </message>
    <message>
        <source>Open a peer-to-peer tunnel to the server</source>
        <translation>开启通往服务器的点对点隧道</translation>
    </message>
    <message>
        <source>Open it again and download: it will resume.</source>
        <translation>请重新打开并下载，会从中断处继续。</translation>
    </message>
    <message>
        <source>Open its folder {folder}.</source>
        <translation>请打开其文件夹 {folder}。</translation>
    </message>
    <message>
        <source>Open that file here, to see which line is wrong.</source>
        <translation>在这里打开该文件，即可看到哪一行有误。</translation>
    </message>
    <message>
        <source>Open the file that starts it, or paste its command.</source>
        <translation>请打开启动它的文件，或粘贴它的命令。</translation>
    </message>
    <message>
        <source>Open the model that it belongs to.</source>
        <translation>请打开它所属的模型。</translation>
    </message>
    <message>
        <source>Open the repository and choose again.</source>
        <translation>请打开仓库重新选择。</translation>
    </message>
    <message>
        <source>Other flags would be much quicker, at no cost in quality.</source>
        <translation>换用其他参数会快得多，且不损失质量。</translation>
    </message>
    <message>
        <source>Park an unused slot&apos;s state in RAM</source>
        <translation>把闲置槽位的状态暂存到内存</translation>
    </message>
    <message>
        <source>Passed over, and not written back: {names}.</source>
        <translation>已跳过，且不会写回：{names}。</translation>
    </message>
    <message>
        <source>Paste one table.</source>
        <translation>请只粘贴一张表格。</translation>
    </message>
    <message>
        <source>Penalty for each use of a token</source>
        <translation>token 每出现一次所受的惩罚</translation>
    </message>
    <message>
        <source>Penalty on a token used at all</source>
        <translation>对出现过的 token 的惩罚</translation>
    </message>
    <message>
        <source>Penalty on repeated tokens</source>
        <translation>对重复 token 的惩罚</translation>
    </message>
    <message>
        <source>Plan it by itself.</source>
        <translation>请单独规划它。</translation>
    </message>
    <message>
        <source>Plan it without image flags.</source>
        <translation>请去掉图像参数后再规划。</translation>
    </message>
    <message>
        <source>Plan them together with gguf-planner stack FILE.</source>
        <translation>请用 gguf-planner stack FILE 一起规划。</translation>
    </message>
    <message>
        <source>Planned for the {name}, the smallest sold. If yours has more memory, add the size, as in &quot;{other}&quot;.</source>
        <translation>已按 {name}（在售的最小规格）规划。如果你的内存更大，请加上大小，如“{other}”。</translation>
    </message>
    <message>
        <source>Planned for the {name}. It also comes with less memory: add the size, as in &quot;{other}&quot;.</source>
        <translation>已按 {name} 规划。它还有显存更小的型号：请加上容量，如“{other}”。</translation>
    </message>
    <message>
        <source>Planned for {width}×{height} pixels. Set the size with --width and --height.</source>
        <translation>按 {width}×{height} 像素规划。可用 --width 和 --height 设置尺寸。</translation>
    </message>
    <message>
        <source>Planned on {worker}, the first to answer that it has {path}.</source>
        <translation>已在 {worker} 上规划，它最先回复有 {path}。</translation>
    </message>
    <message>
        <source>Planned on {worker}{why}.</source>
        <translation>已在 {worker} 上规划{why}。</translation>
    </message>
    <message>
        <source>Poor</source>
        <translation>较差</translation>
    </message>
    <message>
        <source>Port {port} is taken by another program.</source>
        <translation>端口 {port} 已被另一个程序占用。</translation>
    </message>
    <message>
        <source>Print a completion script for bash</source>
        <translation>输出 bash 补全脚本</translation>
    </message>
    <message>
        <source>Print llama-server&apos;s build</source>
        <translation>输出 llama-server 的构建号</translation>
    </message>
    <message>
        <source>Print llama-server&apos;s help</source>
        <translation>输出 llama-server 的帮助</translation>
    </message>
    <message>
        <source>Print the devices</source>
        <translation>列出设备</translation>
    </message>
    <message>
        <source>Print the downloaded models</source>
        <translation>列出已下载的模型</translation>
    </message>
    <message>
        <source>Print the licences</source>
        <translation>输出许可证</translation>
    </message>
    <message>
        <source>Print the prompt</source>
        <translation>输出提示词</translation>
    </message>
    <message>
        <source>Priority of the process, from -1 to 3</source>
        <translation>进程优先级，-1 到 3</translation>
    </message>
    <message>
        <source>Probably does not fit: {reason}.</source>
        <translation>大概装不下：{reason}。</translation>
    </message>
    <message>
        <source>Probably fits {where}</source>
        <translation>大概装得下：{where}</translation>
    </message>
    <message>
        <source>Projector&apos;s scratch pool</source>
        <translation>投影器的临时内存池</translation>
    </message>
    <message>
        <source>Prompt speed assumes a PCI Express link of {bandwidth:.0f} GB/s to {device}.</source>
        <translation>提示词速度假定到 {device} 的 PCI Express 链路为 {bandwidth:.0f} GB/s。</translation>
    </message>
    <message>
        <source>Prompt tokens between checkpoints</source>
        <translation>检查点之间的提示词 token 数</translation>
    </message>
    <message>
        <source>Prompt tokens that survive a context shift</source>
        <translation>上下文平移时保留的提示词 token 数</translation>
    </message>
    <message>
        <source>Put the suffix first when filling in</source>
        <translation>中间填充时把后缀放在前面</translation>
    </message>
    <message>
        <source>Quality bands rest on measurements by Thireus, GGUF Tool Suite and its contributors.</source>
        <translation>质量等级依据 Thireus、GGUF Tool Suite 及其贡献者的测量结果。</translation>
    </message>
    <message>
        <source>RAM</source>
        <translation>内存</translation>
    </message>
    <message>
        <source>RAM ran out, and the system killed llama.cpp.</source>
        <translation>内存耗尽，系统终止了 llama.cpp。</translation>
    </message>
    <message>
        <source>RAM {rate:g} GB/s</source>
        <translation>内存 {rate:g} GB/s</translation>
    </message>
    <message>
        <source>RAM,VRAM in MiB, such as 150,250</source>
        <translation>以 MiB 计的 RAM,VRAM（如 150,250）</translation>
    </message>
    <message>
        <source>REGEX=BUFFER, such as exps=CPU</source>
        <translation> REGEX=BUFFER（如 exps=CPU）</translation>
    </message>
    <message>
        <source>RPC is llama.cpp&apos;s, and this plan is for {runtime}.</source>
        <translation>RPC 是 llama.cpp 的功能，而此方案针对 {runtime}。</translation>
    </message>
    <message>
        <source>Raise -c, or lower -np.</source>
        <translation>请调高 -c，或调低 -np。</translation>
    </message>
    <message>
        <source>Raise -ub and -b.</source>
        <translation>请调高 -ub 和 -b。</translation>
    </message>
    <message>
        <source>Raise or lower one token, as 15043+1</source>
        <translation>提高或降低某个 token 的概率，如 15043+1</translation>
    </message>
    <message>
        <source>Random seed</source>
        <translation>随机种子</translation>
    </message>
    <message>
        <source>Read backslash escapes in prompts</source>
        <translation>解析提示词中的反斜杠转义</translation>
    </message>
    <message>
        <source>Read from disk even alone: {names}.</source>
        <translation>即使单独运行也需从磁盘读取：{names}。</translation>
    </message>
    <message>
        <source>Reduced</source>
        <translation>有所下降</translation>
    </message>
    <message>
        <source>Relay the page&apos;s MCP calls</source>
        <translation>中继页面的 MCP 调用</translation>
    </message>
    <message>
        <source>Remove the NUL character.</source>
        <translation>请去掉 NUL 字符。</translation>
    </message>
    <message>
        <source>Rename the file or its folder.</source>
        <translation>请重命名该文件或其所在文件夹。</translation>
    </message>
    <message>
        <source>Resume it; the log has more.</source>
        <translation>请继续下载；详情见日志。</translation>
    </message>
    <message>
        <source>Return replies without picking out tool calls</source>
        <translation>直接返回回复，不提取工具调用</translation>
    </message>
    <message>
        <source>Reuse the start of earlier prompts</source>
        <translation>复用先前提示词的开头</translation>
    </message>
    <message>
        <source>Reuse the start of the last prompt</source>
        <translation>复用上一条提示词的开头</translation>
    </message>
    <message>
        <source>Run `gguf-planner families list` to see them.</source>
        <translation>运行 `gguf-planner families list` 即可查看。</translation>
    </message>
    <message>
        <source>Run it again. If it ran out of memory, shorten the context or close other programs first.</source>
        <translation>请重新运行。如果是内存不足，请先缩短上下文或关闭其他程序。</translation>
    </message>
    <message>
        <source>Run it by hand to see why.</source>
        <translation>请手动运行以查看原因。</translation>
    </message>
    <message>
        <source>Run the repository&apos;s own code</source>
        <translation>运行仓库自带的代码</translation>
    </message>
    <message>
        <source>Run these, then quit Ollama and open it again.</source>
        <translation>运行这些命令，然后退出并重新打开 Ollama。</translation>
    </message>
    <message>
        <source>Run this command again to carry on.</source>
        <translation>再次运行此命令即可继续。</translation>
    </message>
    <message>
        <source>Sample among this many tokens</source>
        <translation>在这么多个 token 中采样</translation>
    </message>
    <message>
        <source>Sample drafts on GPU</source>
        <translation>在 GPU 上对草稿采样</translation>
    </message>
    <message>
        <source>Sample within this much probability</source>
        <translation>在此累计概率内采样</translation>
    </message>
    <message>
        <source>Sampling temperature</source>
        <translation>采样温度</translation>
    </message>
    <message>
        <source>Save it first.</source>
        <translation>请先保存。</translation>
    </message>
    <message>
        <source>Save this as a file named Modelfile.</source>
        <translation>把以下内容保存为名为 Modelfile 的文件。</translation>
    </message>
    <message>
        <source>Saved as {name}.</source>
        <translation>已保存为 {name}。</translation>
    </message>
    <message>
        <source>Saved: {names}.</source>
        <translation>已保存的有：{names}。</translation>
    </message>
    <message>
        <source>Scratch pool</source>
        <translation>临时内存池</translation>
    </message>
    <message>
        <source>Seconds between pings on a quiet stream</source>
        <translation>数据流空闲时发送心跳的间隔秒数</translation>
    </message>
    <message>
        <source>Seconds to wait on a client</source>
        <translation>等待客户端的秒数</translation>
    </message>
    <message>
        <source>Select other workers.</source>
        <translation>请选择其他节点。</translation>
    </message>
    <message>
        <source>Serve Prometheus metrics</source>
        <translation>提供 Prometheus 指标</translation>
    </message>
    <message>
        <source>Serve the chat page</source>
        <translation>提供对话页面</translation>
    </message>
    <message>
        <source>Serve the state of the slots</source>
        <translation>提供槽位状态</translation>
    </message>
    <message>
        <source>Set the variable, or put the key in its place in the flags.</source>
        <translation>请设置该变量，或在参数中直接填入密钥。</translation>
    </message>
    <message>
        <source>Settings for the chat page</source>
        <translation>对话页面的设置</translation>
    </message>
    <message>
        <source>Share the port with other processes</source>
        <translation>与其他进程共用端口</translation>
    </message>
    <message>
        <source>Shorten the context, or put less on the GPU.</source>
        <translation>请缩短上下文，或少放一些到 GPU 上。</translation>
    </message>
    <message>
        <source>Shortest cached run worth shifting into place</source>
        <translation>值得平移复用的最短缓存片段</translation>
    </message>
    <message>
        <source>Shortest draft worth trying</source>
        <translation>值得尝试的最短草稿</translation>
    </message>
    <message>
        <source>Shortest ngram-mod draft</source>
        <translation>ngram-mod 草稿的最小长度</translation>
    </message>
    <message>
        <source>Show special tokens in replies</source>
        <translation>在回复中显示特殊 token</translation>
    </message>
    <message>
        <source>Simplify it: avoid a repeat inside a repeat, as in (.*)*.</source>
        <translation>请简化它：避免 (.*)* 这样的嵌套重复。</translation>
    </message>
    <message>
        <source>Sites that may call the server</source>
        <translation>允许调用服务器的站点</translation>
    </message>
    <message>
        <source>Some shards are missing, so the weights are the total in the index.</source>
        <translation>部分分片缺失，因此权重取索引中的总量。</translation>
    </message>
    <message>
        <source>Some text is not a flag, and may hold a secret. Write flags as on a command line.</source>
        <translation>部分文本不是参数，且可能含有机密信息。请按命令行的写法填写参数。</translation>
    </message>
    <message>
        <source>Speed assumes that the weights which do not fit in RAM are read from an SSD at {rate:.0f} GB/s.</source>
        <translation>速度假定内存放不下的权重以 {rate:.0f} GB/s 从固态硬盘读取。</translation>
    </message>
    <message>
        <source>Speed assumes {bandwidth:.0f} GB/s for {device}, whose bandwidth is unknown.</source>
        <translation>{device} 的带宽未知，速度按 {bandwidth:.0f} GB/s 估算。</translation>
    </message>
    <message>
        <source>Start it, or check the address.</source>
        <translation>请启动它，或检查地址。</translation>
    </message>
    <message>
        <source>Starting</source>
        <translation>正在启动</translation>
    </message>
    <message>
        <source>States for drafting</source>
        <translation>起草用的状态</translation>
    </message>
    <message>
        <source>Stop at this text</source>
        <translation>遇到此文本时停止</translation>
    </message>
    <message>
        <source>Stop drafting below this probability</source>
        <translation>低于此概率时停止起草</translation>
    </message>
    <message>
        <source>Stop that program, or leave out --port to get a free one.</source>
        <translation>请停止该程序，或去掉 --port 以使用空闲端口。</translation>
    </message>
    <message>
        <source>Stop the other server, or give another --port.</source>
        <translation>请停止另一个服务器，或用 --port 换一个端口。</translation>
    </message>
    <message>
        <source>Strength of the DRY penalty</source>
        <translation>DRY 惩罚的强度</translation>
    </message>
    <message>
        <source>Switch on the tools for agents</source>
        <translation>启用供智能体使用的工具</translation>
    </message>
    <message>
        <source>Take a draft of the model&apos;s own family, or leave it out.</source>
        <translation>请选用同系列的草稿模型，或将其去掉。</translation>
    </message>
    <message>
        <source>Take a smaller quant or a shorter context.</source>
        <translation>请改用更小的量化或更短的上下文。</translation>
    </message>
    <message>
        <source>Take another conversion.</source>
        <translation>请改用其他转换版本。</translation>
    </message>
    <message>
        <source>Take input of several lines</source>
        <translation>接受多行输入</translation>
    </message>
    <message>
        <source>Take one that was made for it, or leave out --lora.</source>
        <translation>请换用为它制作的适配器，或去掉 --lora。</translation>
    </message>
    <message>
        <source>Take that out, or agree with --yes.</source>
        <translation>请去掉它，或用 --yes 表示同意。</translation>
    </message>
    <message>
        <source>Take the one from the model&apos;s own repository.</source>
        <translation>请使用模型自己仓库中的那一个。</translation>
    </message>
    <message>
        <source>Take the projector from the model&apos;s own repository.</source>
        <translation>请使用模型自己仓库中的投影器。</translation>
    </message>
    <message>
        <source>Tensor type {types} is not one that we know, so it was sized from the file&apos;s offsets.</source>
        <translation>张量类型 {types} 未知，因此其大小按文件中的偏移量推算。</translation>
    </message>
    <message>
        <source>Text that closes a thought cut short</source>
        <translation>思考被截断时用于收尾的文本</translation>
    </message>
    <message>
        <source>Text that ends a repeat for DRY</source>
        <translation>DRY 视为重复终止的文本</translation>
    </message>
    <message>
        <source>That assumes a GPU of usual speed.</source>
        <translation>这是按 GPU 速度一般来估计的。</translation>
    </message>
    <message>
        <source>That calibration is not a ratio of speeds.</source>
        <translation>该校准值不是速度之比。</translation>
    </message>
    <message>
        <source>That cannot be the size of the RAM.</source>
        <translation>内存不可能是这个大小。</translation>
    </message>
    <message>
        <source>That does not look like a log of llama.cpp.</source>
        <translation>这看起来不像 llama.cpp 的日志。</translation>
    </message>
    <message>
        <source>That is a model, not a log.</source>
        <translation>这是模型，不是日志。</translation>
    </message>
    <message>
        <source>That is without {flags}.</source>
        <translation>这需要去掉 {flags}。</translation>
    </message>
    <message>
        <source>That result is over {factor:.0f} times away from what {machine} should do.</source>
        <translation>该结果与 {machine} 的应有速度相差超过 {factor:.0f} 倍。</translation>
    </message>
    <message>
        <source>That text is too long for a llama-bench result.</source>
        <translation>这段文本太长，不像 llama-bench 的结果。</translation>
    </message>
    <message>
        <source>The CLIP-G text encoder&apos;s file</source>
        <translation>CLIP-G 文本编码器文件</translation>
    </message>
    <message>
        <source>The CLIP-L text encoder&apos;s file</source>
        <translation>CLIP-L 文本编码器文件</translation>
    </message>
    <message>
        <source>The GPU</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>The GPU failed, most likely for lack of memory.</source>
        <translation>GPU 出错，很可能是因为显存不足。</translation>
    </message>
    <message>
        <source>The GPU has no flash attention for this model with these cache types, so attention runs on the CPU, many times slower. Give -ctk and -ctv the same type, f16 or q8_0, and leave -fa at auto.</source>
        <translation>对于此模型和这些缓存类型，GPU 不支持 Flash Attention，注意力会在 CPU 上计算，慢很多倍。请把 -ctk 和 -ctv 设为同一类型（f16 或 q8_0），并让 -fa 保持 auto。</translation>
    </message>
    <message>
        <source>The RPC server {endpoint} speaks protocol {protocol}, and llama.cpp b{build} needs {expected}. Run the same build on every computer.</source>
        <translation>RPC 服务器 {endpoint} 使用协议 {protocol}，而 llama.cpp b{build} 需要 {expected}。请在每台电脑上运行相同的构建。</translation>
    </message>
    <message>
        <source>The RPC server {endpoint} {problem}.</source>
        <translation>RPC 服务器 {endpoint} {problem}。</translation>
    </message>
    <message>
        <source>The T5-XXL text encoder&apos;s file</source>
        <translation>T5-XXL 文本编码器文件</translation>
    </message>
    <message>
        <source>The VAE&apos;s file</source>
        <translation>VAE 文件</translation>
    </message>
    <message>
        <source>The adapter is for the {architecture} architecture.</source>
        <translation>此适配器适用于 {architecture} 架构。</translation>
    </message>
    <message>
        <source>The adapter&apos;s {name} has another shape than the model&apos;s.</source>
        <translation>适配器的 {name} 与模型中的形状不同。</translation>
    </message>
    <message>
        <source>The adapter&apos;s {name} is half a pair, or is not in the model.</source>
        <translation>适配器的 {name} 不成对，或不在模型中。</translation>
    </message>
    <message>
        <source>The address of {name} was not stored, because it may hold a secret.</source>
        <translation>{name} 的地址可能含有机密信息，因此未保存。</translation>
    </message>
    <message>
        <source>The address to listen on</source>
        <translation>监听地址</translation>
    </message>
    <message>
        <source>The bandwidth of a GPU in {machine} is unknown, so there is no prediction to calibrate.</source>
        <translation>{machine} 中有 GPU 的带宽未知，因此没有可校准的预测。</translation>
    </message>
    <message>
        <source>The cache is approximate, as these kinds of layer are not understood: {names}.</source>
        <translation>缓存为近似值，因为以下类型的层无法识别：{names}。</translation>
    </message>
    <message>
        <source>The certificate for HTTPS</source>
        <translation>HTTPS 证书</translation>
    </message>
    <message>
        <source>The code for the tunnel that --connect opens</source>
        <translation>--connect 所开隧道的连接码</translation>
    </message>
    <message>
        <source>The comma in {text!r} may mark thousands or decimals.</source>
        <translation>{text!r} 中的逗号既可能是千位分隔符，也可能是小数点。</translation>
    </message>
    <message>
        <source>The command has a word that is neither a flag nor a flag&apos;s value.</source>
        <translation>命令中有一个词既不是参数，也不是参数的值。</translation>
    </message>
    <message>
        <source>The command names a later shard of the model.</source>
        <translation>命令指定的不是模型的第一个分片。</translation>
    </message>
    <message>
        <source>The command names no model.</source>
        <translation>命令没有指定模型。</translation>
    </message>
    <message>
        <source>The computer</source>
        <translation>电脑</translation>
    </message>
    <message>
        <source>The context filled up during an answer.</source>
        <translation>回答过程中上下文已满。</translation>
    </message>
    <message>
        <source>The context is too short for its usual turn. This one reads {prompt:,} new tokens after {depth:,} in the cache, and writes {generated:,}.</source>
        <translation>上下文太短，容不下通常的一轮。这一轮在缓存已有 {depth:,} 个 token 时读入 {prompt:,} 个新 token，并写出 {generated:,} 个。</translation>
    </message>
    <message>
        <source>The download failed: {kind}.</source>
        <translation>下载失败：{kind}。</translation>
    </message>
    <message>
        <source>The download was {how} from another window or command.</source>
        <translation>下载已在另一个窗口或命令中被{how}。</translation>
    </message>
    <message>
        <source>The draft model is the obstacle.</source>
        <translation>问题出在草稿模型。</translation>
    </message>
    <message>
        <source>The draft model&apos;s repository</source>
        <translation>草稿模型的仓库</translation>
    </message>
    <message>
        <source>The draft&apos;s context, which now follows -c</source>
        <translation>草稿模型的上下文，现已跟随 -c</translation>
    </message>
    <message>
        <source>The draft&apos;s micro-batch; 0 follows -ub</source>
        <translation>草稿模型的微批大小；0 表示跟随 -ub</translation>
    </message>
    <message>
        <source>The driver does not say how much of {gpu} {program} holds. Plan as if the GPU were idle instead.</source>
        <translation>驱动未报告 {program} 占用了 {gpu} 多少显存。请改为按 GPU 空闲来规划。</translation>
    </message>
    <message>
        <source>The driver does not say how much of {name} is in use, so it is planned as idle.</source>
        <translation>驱动未报告 {name} 的占用量，因此按空闲规划。</translation>
    </message>
    <message>
        <source>The earlier contents are kept. Check that the folder is writable and the disk has room.</source>
        <translation>原有内容已保留。请确认文件夹可写且磁盘有足够空间。</translation>
    </message>
    <message>
        <source>The file could not be read as a GGUF.</source>
        <translation>无法将该文件作为 GGUF 读取。</translation>
    </message>
    <message>
        <source>The file does not set {variable}, so any flags in it are left out.</source>
        <translation>文件未设置 {variable}，因此略去其中的参数。</translation>
    </message>
    <message>
        <source>The file does not set {variable}, so {flag} is left out.</source>
        <translation>文件未设置 {variable}，因此略去 {flag}。</translation>
    </message>
    <message>
        <source>The file does not set {variable}, which {flag} needs.</source>
        <translation>文件未设置 {flag} 所需的 {variable}。</translation>
    </message>
    <message>
        <source>The file given to --lora is not an adapter for this model.</source>
        <translation>--lora 指定的文件不是此模型的适配器。</translation>
    </message>
    <message>
        <source>The file given to --mmproj could not be loaded as a projector.</source>
        <translation>--mmproj 指定的文件无法作为投影器加载。</translation>
    </message>
    <message>
        <source>The file given to {flag} holds: {parts}.</source>
        <translation>{flag} 所指文件的内容是：{parts}。</translation>
    </message>
    <message>
        <source>The file has more than {most} models.</source>
        <translation>文件中的模型超过 {most} 个。</translation>
    </message>
    <message>
        <source>The file has several models: {names}.</source>
        <translation>文件中有多个模型：{names}。</translation>
    </message>
    <message>
        <source>The file is a Git LFS pointer: the weights were never fetched.</source>
        <translation>该文件是 Git LFS 指针，权重并未下载。</translation>
    </message>
    <message>
        <source>The file is a projector, not a model.</source>
        <translation>该文件是投影器，不是模型。</translation>
    </message>
    <message>
        <source>The file is damaged, or its download was cut short.</source>
        <translation>文件已损坏，或下载不完整。</translation>
    </message>
    <message>
        <source>The file is longer than {most:,} characters.</source>
        <translation>文件超过 {most:,} 个字符。</translation>
    </message>
    <message>
        <source>The file is nested too deeply.</source>
        <translation>文件的嵌套层级过深。</translation>
    </message>
    <message>
        <source>The file is not a GGUF.</source>
        <translation>该文件不是 GGUF。</translation>
    </message>
    <message>
        <source>The file is not a LoRA adapter.</source>
        <translation>该文件不是 LoRA 适配器。</translation>
    </message>
    <message>
        <source>The file lacks a part of its tokenizer.</source>
        <translation>文件中的分词器不完整。</translation>
    </message>
    <message>
        <source>The file names no model.</source>
        <translation>文件没有指定模型。</translation>
    </message>
    <message>
        <source>The file names no pooling, so {pooling} is assumed: check the model&apos;s card.</source>
        <translation>文件未指定池化方式，因此假定为 {pooling}，请核对模型卡。</translation>
    </message>
    <message>
        <source>The file starts no llama-server.</source>
        <translation>该文件没有启动 llama-server。</translation>
    </message>
    <message>
        <source>The file to save the image as</source>
        <translation>保存图像的文件</translation>
    </message>
    <message>
        <source>The file&apos;s variables, macros or anchors expand to too much text.</source>
        <translation>文件中的变量、宏或锚点展开后文本过多。</translation>
    </message>
    <message>
        <source>The flags are longer than {most:,} characters.</source>
        <translation>参数超过了 {most:,} 个字符。</translation>
    </message>
    <message>
        <source>The flags take a key from your shell, which is not there to ask.</source>
        <translation>参数要从你的 shell 获取密钥，但这里无法询问 shell。</translation>
    </message>
    <message>
        <source>The flags take a key from {variable}, which is not set here. Keys are never stored.</source>
        <translation>参数要从 {variable} 获取密钥，但这里未设置该变量。密钥从不保存。</translation>
    </message>
    <message>
        <source>The folder that holds ffmpeg</source>
        <translation>ffmpeg 所在的文件夹</translation>
    </message>
    <message>
        <source>The gap between time marks in a video</source>
        <translation>视频中时间标记的间隔</translation>
    </message>
    <message>
        <source>The header of {file} is damaged at the tensor {key!r}.</source>
        <translation>{file} 的文件头在张量 {key!r} 处损坏。</translation>
    </message>
    <message>
        <source>The header of {name}</source>
        <translation>{name} 的文件头</translation>
    </message>
    <message>
        <source>The header of {name} claims {claim}, which is past the limit for any real model.</source>
        <translation>{name} 的文件头声称 {claim}，超出了任何真实模型的上限。</translation>
    </message>
    <message>
        <source>The header&apos;s block_count disagrees with its tensors, which make {count} layers.</source>
        <translation>文件头的 block_count 与其张量不符，张量实际构成 {count} 层。</translation>
    </message>
    <message>
        <source>The inverse of --rope-scale</source>
        <translation>--rope-scale 的倒数</translation>
    </message>
    <message>
        <source>The key that clients must send</source>
        <translation>客户端必须发送的密钥</translation>
    </message>
    <message>
        <source>The kind of latent attention</source>
        <translation>潜在注意力的种类</translation>
    </message>
    <message>
        <source>The language of speech</source>
        <translation>语音的语言</translation>
    </message>
    <message>
        <source>The layers that control vectors steer</source>
        <translation>控制向量作用的层</translation>
    </message>
    <message>
        <source>The link may have expired or need a login. For a hub&apos;s file, write hf://owner/repo/file.gguf.</source>
        <translation>链接可能已过期或需要登录。模型平台上的文件请写成 hf://owner/repo/file.gguf。</translation>
    </message>
    <message>
        <source>The llama.cpp here sees no GPU. This computer needs its {build} build.</source>
        <translation>本机的 llama.cpp 看不到任何 GPU。这台电脑需要它的 {build} 构建。</translation>
    </message>
    <message>
        <source>The log cannot be read: {reason}.</source>
        <translation>无法读取日志：{reason}。</translation>
    </message>
    <message>
        <source>The log does not give the free memory, so this is planned for this computer.</source>
        <translation>日志未给出空闲内存，因此按本机规划。</translation>
    </message>
    <message>
        <source>The log gives no buffers to draw. Run llama-server with -lv 4 to have them.</source>
        <translation>日志中没有可绘制的缓冲区。加上 -lv 4 运行 llama-server 即可得到。</translation>
    </message>
    <message>
        <source>The log has no command, so add any other flags of yours.</source>
        <translation>日志中没有命令，请自行补上其他参数。</translation>
    </message>
    <message>
        <source>The log holds {count} runs, and this is run {place}.</source>
        <translation>日志包含 {count} 次运行，这是第 {place} 次。</translation>
    </message>
    <message>
        <source>The log is longer than {most} MiB.</source>
        <translation>日志超过 {most} MiB。</translation>
    </message>
    <message>
        <source>The log shows no error, and ends before the model has loaded.</source>
        <translation>日志中没有错误，但在模型加载完成前就结束了。</translation>
    </message>
    <message>
        <source>The log stops in the middle of the load, as it does when RAM runs out and the system kills llama.cpp.</source>
        <translation>日志在加载中途停止，内存耗尽、系统终止 llama.cpp 时就会这样。</translation>
    </message>
    <message>
        <source>The log&apos;s computer</source>
        <translation>日志中的电脑</translation>
    </message>
    <message>
        <source>The machine that you describe has more room than the log&apos;s.</source>
        <translation>你描述的机器比日志中的机器空间更大。</translation>
    </message>
    <message>
        <source>The macro {name} is not defined.</source>
        <translation>宏 {name} 未定义。</translation>
    </message>
    <message>
        <source>The macro {name} uses itself.</source>
        <translation>宏 {name} 引用了自身。</translation>
    </message>
    <message>
        <source>The model takes more memory than macOS gives the GPU.</source>
        <translation>模型所需的内存超过 macOS 分给 GPU 的上限。</translation>
    </message>
    <message>
        <source>The model was not found, and its path may be misread: the file is not in UTF-8. Save it as UTF-8.</source>
        <translation>未找到模型，其路径可能被读错了：该文件不是 UTF-8 编码。请将它另存为 UTF-8。</translation>
    </message>
    <message>
        <source>The model&apos;s name in the API</source>
        <translation>模型在 API 中的名称</translation>
    </message>
    <message>
        <source>The models differ in {variable}, and a presets file has one for all.</source>
        <translation>各模型的 {variable} 不同，而预设文件只能共用一个值。</translation>
    </message>
    <message>
        <source>The name {name!r} is taken.</source>
        <translation>名称 {name!r} 已被占用。</translation>
    </message>
    <message>
        <source>The norm that embeddings are scaled by</source>
        <translation>嵌入向量归一化所用的范数</translation>
    </message>
    <message>
        <source>The pattern is not a regular expression: {reason}.</source>
        <translation>该模式不是有效的正则表达式：{reason}。</translation>
    </message>
    <message>
        <source>The port to listen on</source>
        <translation>监听端口</translation>
    </message>
    <message>
        <source>The private key for HTTPS</source>
        <translation>HTTPS 私钥</translation>
    </message>
    <message>
        <source>The probability above which they are excluded</source>
        <translation>概率高于此值的 token 会被排除</translation>
    </message>
    <message>
        <source>The probability at which a draft branches</source>
        <translation>草稿分支的概率阈值</translation>
    </message>
    <message>
        <source>The probability that adaptive sampling aims at</source>
        <translation>自适应采样的目标概率</translation>
    </message>
    <message>
        <source>The program to plan for</source>
        <translation>要为哪个程序规划</translation>
    </message>
    <message>
        <source>The projector inside this file is counted: Ollama always loads it.</source>
        <translation>已计入此文件内的投影器：Ollama 总会加载它。</translation>
    </message>
    <message>
        <source>The projector is the obstacle.</source>
        <translation>问题出在投影器。</translation>
    </message>
    <message>
        <source>The projector was made for another model.</source>
        <translation>该投影器是为其他模型制作的。</translation>
    </message>
    <message>
        <source>The projector {file} is counted, since it is always loaded.</source>
        <translation>已计入投影器 {file}，因为它总会被加载。</translation>
    </message>
    <message>
        <source>The projector {file} is counted. For text alone, add --no-mmproj.</source>
        <translation>已计入投影器 {file}。如只处理文本，请添加 --no-mmproj。</translation>
    </message>
    <message>
        <source>The projector {file} is not counted. For images or sound, add it with --mmproj.</source>
        <translation>未计入投影器 {file}。如需处理图像或声音，请用 --mmproj 添加。</translation>
    </message>
    <message>
        <source>The projector {source} was made for a model of another width, so llama.cpp will refuse it.</source>
        <translation>投影器 {source} 是为另一种宽度的模型制作的，llama.cpp 会拒绝加载。</translation>
    </message>
    <message>
        <source>The projector&apos;s device, or none</source>
        <translation>投影器所用的设备，或 none</translation>
    </message>
    <message>
        <source>The projector&apos;s {type} encoder is not understood, so its compute buffer is that of a plain transformer of the same size.</source>
        <translation>投影器的 {type} 编码器无法识别，因此其计算缓冲区按同等大小的普通 Transformer 估算。</translation>
    </message>
    <message>
        <source>The proxy in {names} cannot be used.</source>
        <translation>无法使用 {names} 中的代理。</translation>
    </message>
    <message>
        <source>The queue lasts until the app closes.</source>
        <translation>队列只保留到应用关闭。</translation>
    </message>
    <message>
        <source>The repository has moved on, and -hf no longer finds these offline: {names}. They are still in {folder}.</source>
        <translation>仓库已更新，-hf 离线时将找不到这些文件：{names}。它们仍在 {folder} 中。</translation>
    </message>
    <message>
        <source>The repository that vLLM takes the tokenizer from</source>
        <translation>vLLM 从中获取分词器的仓库</translation>
    </message>
    <message>
        <source>The router could not read its presets file.</source>
        <translation>路由器无法读取它的预设文件。</translation>
    </message>
    <message>
        <source>The router&apos;s file of presets</source>
        <translation>路由器的预设文件</translation>
    </message>
    <message>
        <source>The router&apos;s folder of models</source>
        <translation>路由器的模型文件夹</translation>
    </message>
    <message>
        <source>The router&apos;s processes see every card, so the file leaves room for their CUDA contexts.</source>
        <translation>路由器的各个进程能看到所有显卡，因此文件为它们的 CUDA 上下文留出了空间。</translation>
    </message>
    <message>
        <source>The same, from a file</source>
        <translation>同上，但从文件读取</translation>
    </message>
    <message>
        <source>The same, written out</source>
        <translation>同上，但直接写出</translation>
    </message>
    <message>
        <source>The sampler</source>
        <translation>采样器</translation>
    </message>
    <message>
        <source>The samplers, a letter each</source>
        <translation>采样器，每个用一个字母表示</translation>
    </message>
    <message>
        <source>The samplers, in order</source>
        <translation>采样器，按顺序排列</translation>
    </message>
    <message>
        <source>The server does not get {names} from the environment, so that it runs as planned.</source>
        <translation>为使服务器按方案运行，不会把环境变量 {names} 传给它。</translation>
    </message>
    <message>
        <source>The server keeps ending {file} early.</source>
        <translation>服务器总是提前中断 {file} 的传输。</translation>
    </message>
    <message>
        <source>The server would listen on {hosts} with no key, so anyone who can reach this computer could use it.</source>
        <translation>服务器将在 {hosts} 上监听且没有密钥，任何能访问这台电脑的人都可以使用它。</translation>
    </message>
    <message>
        <source>The service reserves no GPU, so Docker may give it none.</source>
        <translation>该服务没有预留 GPU，Docker 可能不会给它分配。</translation>
    </message>
    <message>
        <source>The service that it extends was not found.</source>
        <translation>未找到它所继承的服务。</translation>
    </message>
    <message>
        <source>The shards beside {file} do not belong to one set.</source>
        <translation>{file} 旁边的分片不属于同一组。</translation>
    </message>
    <message>
        <source>The share of uncached experts that the CPU computes</source>
        <translation>未缓存的专家中由 CPU 计算的比例</translation>
    </message>
    <message>
        <source>The slots then share one cache, and a request may take all of it.</source>
        <translation>这样各槽位共用一个缓存，单个请求可能将其占满。</translation>
    </message>
    <message>
        <source>The system is left as it is: only a described machine can be given another.</source>
        <translation>系统保持不变：只有手动描述的机器才能指定其他系统。</translation>
    </message>
    <message>
        <source>The system prompt</source>
        <translation>系统提示词</translation>
    </message>
    <message>
        <source>The temporary folder&apos;s file system has no sparse files, so the header alone cannot be verified.</source>
        <translation>临时文件夹所在的文件系统不支持稀疏文件，因此无法仅凭文件头验证。</translation>
    </message>
    <message>
        <source>The tensor pattern {pattern!r} is too intricate to match in good time.</source>
        <translation>张量模式 {pattern!r} 过于复杂，无法及时完成匹配。</translation>
    </message>
    <message>
        <source>The vocoder&apos;s file</source>
        <translation>声码器文件</translation>
    </message>
    <message>
        <source>The vocoder&apos;s file in that repository</source>
        <translation>该仓库中的声码器文件</translation>
    </message>
    <message>
        <source>The vocoder&apos;s repository</source>
        <translation>声码器的仓库</translation>
    </message>
    <message>
        <source>The voice for speech</source>
        <translation>语音的音色</translation>
    </message>
    <message>
        <source>The weights are the total in the index.</source>
        <translation>权重取索引中的总量。</translation>
    </message>
    <message>
        <source>The {architecture} architecture is not listed, but all its tensors belong to known blocks.</source>
        <translation>{architecture} 架构不在列表中，但它的所有张量都属于已知模块。</translation>
    </message>
    <message>
        <source>The {architecture} architecture is not modelled, so only its weights are exact.</source>
        <translation>尚未对 {architecture} 架构建模，因此只有权重是精确的。</translation>
    </message>
    <message>
        <source>The {name} cannot be negative.</source>
        <translation>{name}不能为负数。</translation>
    </message>
    <message>
        <source>The {role} cannot be read.</source>
        <translation>无法读取{role}。</translation>
    </message>
    <message>
        <source>There are more than {most:,} sets of models, so they are left out.</source>
        <translation>模型分组超过 {most:,} 个，因此已略去。</translation>
    </message>
    <message>
        <source>There are no weight files, so the language model&apos;s weights are estimated from config.json alone.</source>
        <translation>没有权重文件，因此语言模型的权重仅按 config.json 估算。</translation>
    </message>
    <message>
        <source>There is no hub called {key!r}.</source>
        <translation>没有名为 {key!r} 的模型平台。</translation>
    </message>
    <message>
        <source>There is no worker to look for {path} on.</source>
        <translation>没有可用来查找 {path} 的节点。</translation>
    </message>
    <message>
        <source>There is room for {change}.</source>
        <translation>{change}也装得下。</translation>
    </message>
    <message>
        <source>These are the weights of the components in model_index.json, as stored. Compute is not counted.</source>
        <translation>这些是 model_index.json 中各组件按存储格式计的权重。未计入计算缓冲区。</translation>
    </message>
    <message>
        <source>These devices cannot share the model in that way.</source>
        <translation>这些设备无法以这种方式分担模型。</translation>
    </message>
    <message>
        <source>These figures are for b{newest}, the newest llama.cpp that is known.</source>
        <translation>这些数字针对 b{newest}，即已知的最新 llama.cpp。</translation>
    </message>
    <message>
        <source>These flags need flash attention, which is off.</source>
        <translation>这些参数需要 Flash Attention，但它已关闭。</translation>
    </message>
    <message>
        <source>They cannot all stay loaded, but {names} can.</source>
        <translation>无法全部保持加载，但 {names} 可以。</translation>
    </message>
    <message>
        <source>They cannot all stay loaded.</source>
        <translation>无法全部保持加载。</translation>
    </message>
    <message>
        <source>This VAE decodes {channels} channels, and {family} makes {latents}.</source>
        <translation>此 VAE 解码 {channels} 个通道，而 {family} 生成 {latents} 个。</translation>
    </message>
    <message>
        <source>This build of llama.cpp aborts on this model with a quantized cache. Use -ctk f16 -ctv f16, or update llama.cpp.</source>
        <translation>此 llama.cpp 构建在此模型使用量化缓存时会中止。请使用 -ctk f16 -ctv f16，或更新 llama.cpp。</translation>
    </message>
    <message>
        <source>This build of llama.cpp aborts on this split of the layers: too many tensors cross to one GPU at once. Change -ts or -ngl, or update llama.cpp.</source>
        <translation>此 llama.cpp 构建在这种分层方式下会中止：同时传到一个 GPU 的张量过多。请调整 -ts 或 -ngl，或更新 llama.cpp。</translation>
    </message>
    <message>
        <source>This build of llama.cpp does not know the architecture {name}.</source>
        <translation>此 llama.cpp 构建不支持 {name} 架构。</translation>
    </message>
    <message>
        <source>This build of llama.cpp does not know the file&apos;s version or one of its tensor types.</source>
        <translation>此 llama.cpp 构建不支持该文件的版本或其中某种张量类型。</translation>
    </message>
    <message>
        <source>This build of llama.cpp does not know the model&apos;s tokenizer or projector.</source>
        <translation>此 llama.cpp 构建不支持该模型的分词器或投影器。</translation>
    </message>
    <message>
        <source>This build of llama.cpp does not know the tokenizer or projector {name}.</source>
        <translation>此 llama.cpp 构建不支持分词器或投影器 {name}。</translation>
    </message>
    <message>
        <source>This build of llama.cpp does not start here: {reason}.</source>
        <translation>此 llama.cpp 构建无法在本机启动：{reason}。</translation>
    </message>
    <message>
        <source>This build of llama.cpp expects other tensors or keys than the file has.</source>
        <translation>此 llama.cpp 构建所需的张量或键与文件中的不符。</translation>
    </message>
    <message>
        <source>This build of llama.cpp fails to load: one compute buffer is larger than Vulkan allows. Lower -ub or -c, use -fa on, or update llama.cpp.</source>
        <translation>此 llama.cpp 构建会加载失败：某个计算缓冲区超出了 Vulkan 允许的大小。请调低 -ub 或 -c、使用 -fa on，或更新 llama.cpp。</translation>
    </message>
    <message>
        <source>This build of llama.cpp has no code for this GPU.</source>
        <translation>此 llama.cpp 构建不含适用于此 GPU 的代码。</translation>
    </message>
    <message>
        <source>This build of llama.cpp has no flag {flag}.</source>
        <translation>此 llama.cpp 构建没有 {flag} 参数。</translation>
    </message>
    <message>
        <source>This cache type harms this model. Use {change}.</source>
        <translation>这种缓存类型会损害此模型。请使用{change}。</translation>
    </message>
    <message>
        <source>This command</source>
        <translation>此命令</translation>
    </message>
    <message>
        <source>This diffusion model is not SD 1.x, 2.x, SDXL, SD3 or FLUX.1, so its compute buffer is not counted: leave several GiB free. Nor is a text encoder, unless it is listed.</source>
        <translation>此扩散模型不是 SD 1.x、2.x、SDXL、SD3 或 FLUX.1，因此未计入其计算缓冲区：请留出几 GiB 空间。未列出的文本编码器也没有计入。</translation>
    </message>
    <message>
        <source>This file holds no part of an image model.</source>
        <translation>此文件不含图像模型的任何组件。</translation>
    </message>
    <message>
        <source>This file is big-endian: llama.cpp loads it only on a big-endian computer, such as IBM Z.</source>
        <translation>此文件是大端字节序：llama.cpp 只能在 IBM Z 等大端计算机上加载它。</translation>
    </message>
    <message>
        <source>This file is only the {part} of an image model, and is not runnable alone.</source>
        <translation>此文件只是图像模型的一个组件（{part}），不能单独运行。</translation>
    </message>
    <message>
        <source>This header asks for more than the {most} layers that llama.cpp takes.</source>
        <translation>此文件头要求的层数超过了 llama.cpp 的上限 {most} 层。</translation>
    </message>
    <message>
        <source>This header describes no layers.</source>
        <translation>此文件头未描述任何层。</translation>
    </message>
    <message>
        <source>This header has {count} layers, and llama.cpp takes {most} at most.</source>
        <translation>此文件头有 {count} 层，而 llama.cpp 最多支持 {most} 层。</translation>
    </message>
    <message>
        <source>This image has no GPU backend, so a plan for a GPU needs another.</source>
        <translation>此镜像没有 GPU 后端，使用 GPU 的方案需要换一个镜像。</translation>
    </message>
    <message>
        <source>This is a fork, or older than b{build}, so it may spell flags otherwise.</source>
        <translation>这是分支版本，或早于 b{build}，参数写法可能不同。</translation>
    </message>
    <message>
        <source>This is an MLX model, which vLLM does not load. The weights and the cache are the same under mlx-lm.</source>
        <translation>这是 MLX 模型，vLLM 无法加载。在 mlx-lm 下，权重和缓存的大小相同。</translation>
    </message>
    <message>
        <source>This llama-server has no GPU to stand for {names}, so it places the layers differently.</source>
        <translation>此 llama-server 没有可对应 {names} 的 GPU，因此各层的分配会不同。</translation>
    </message>
    <message>
        <source>This llama-server used {devices}. Compute buffers differ a little between backends.</source>
        <translation>此 llama-server 使用了 {devices}。不同后端的计算缓冲区略有差异。</translation>
    </message>
    <message>
        <source>This machine has {names}.</source>
        <translation>此机器有 {names}。</translation>
    </message>
    <message>
        <source>This machine runs {measured} of the predicted speed.</source>
        <translation>此机器的实测速度与预测之比：{measured}。</translation>
    </message>
    <message>
        <source>This model</source>
        <translation>此模型</translation>
    </message>
    <message>
        <source>This model cannot have that type of cache.</source>
        <translation>此模型不能使用该类型的缓存。</translation>
    </message>
    <message>
        <source>This model is in raw pieces.</source>
        <translation>此模型被切成了多个片段。</translation>
    </message>
    <message>
        <source>This model was trained for Q4_0, which is taken to lose a quarter of what it usually does.</source>
        <translation>此模型针对 Q4_0 训练过，因此其损失按通常的四分之一计。</translation>
    </message>
    <message>
        <source>This model was trained with ternary or binary weights, so a larger file adds little.</source>
        <translation>此模型以三值或二值权重训练，更大的文件收益甚微。</translation>
    </message>
    <message>
        <source>This model&apos;s experts were released in 4 bits, so a larger file adds little.</source>
        <translation>此模型的专家以 4 比特发布，更大的文件收益甚微。</translation>
    </message>
    <message>
        <source>This plan is for another computer.</source>
        <translation>此方案针对另一台电脑。</translation>
    </message>
    <message>
        <source>This plan is for {program}, and only llama-server is run from here.</source>
        <translation>此方案针对 {program}，而这里只能运行 llama-server。</translation>
    </message>
    <message>
        <source>This plan is for {runtime}.</source>
        <translation>此方案针对 {runtime}。</translation>
    </message>
    <message>
        <source>This plan uses the GPU overhead and the speed that your earlier runs measured.</source>
        <translation>此方案采用了你之前运行时测得的 GPU 开销和速度。</translation>
    </message>
    <message>
        <source>This plan uses the GPU overhead that your earlier runs measured.</source>
        <translation>此方案采用了你之前运行时测得的 GPU 开销。</translation>
    </message>
    <message>
        <source>This plan uses the speed that your earlier runs measured.</source>
        <translation>此方案采用了你之前运行时测得的速度。</translation>
    </message>
    <message>
        <source>This quant comes in raw pieces, which llama.cpp loads only once joined. Downloading joins them.</source>
        <translation>此量化被切成了多个片段，合并后 llama.cpp 才能加载。下载时会自动合并。</translation>
    </message>
    <message>
        <source>Threads that serve requests</source>
        <translation>处理请求的线程数</translation>
    </message>
    <message>
        <source>To keep it all on the GPU instead, try -c {context}.</source>
        <translation>若想全部留在 GPU 上，可尝试 -c {context}。</translation>
    </message>
    <message>
        <source>Tokens that DRY looks back over</source>
        <translation>DRY 回看的 token 数</translation>
    </message>
    <message>
        <source>Tokens that ngram-map-k drafts</source>
        <translation>ngram-map-k 起草的 token 数</translation>
    </message>
    <message>
        <source>Tokens that ngram-map-k must match</source>
        <translation>ngram-map-k 须匹配的 token 数</translation>
    </message>
    <message>
        <source>Tokens that ngram-map-k4v drafts</source>
        <translation>ngram-map-k4v 起草的 token 数</translation>
    </message>
    <message>
        <source>Tokens that ngram-map-k4v must match</source>
        <translation>ngram-map-k4v 须匹配的 token 数</translation>
    </message>
    <message>
        <source>Tokens that ngram-mod must match</source>
        <translation>ngram-mod 须匹配的 token 数</translation>
    </message>
    <message>
        <source>Tokens that ngram-simple drafts</source>
        <translation>ngram-simple 起草的 token 数</translation>
    </message>
    <message>
        <source>Tokens that ngram-simple must match</source>
        <translation>ngram-simple 须匹配的 token 数</translation>
    </message>
    <message>
        <source>Tokens that penalties look back over</source>
        <translation>惩罚回看的 token 数</translation>
    </message>
    <message>
        <source>Too big even alone: {names}.</source>
        <translation>即使单独运行也装不下：{names}。</translation>
    </message>
    <message>
        <source>Too little RAM is free to measure its speed.</source>
        <translation>空闲内存太少，无法测量其速度。</translation>
    </message>
    <message>
        <source>Try `{command}` to see why.</source>
        <translation>请运行 `{command}` 查看原因。</translation>
    </message>
    <message>
        <source>Try again later, or install llama.cpp another way.</source>
        <translation>请稍后重试，或用其他方式安装 llama.cpp。</translation>
    </message>
    <message>
        <source>Try again later, or use the package manager.</source>
        <translation>请稍后重试，或使用包管理器。</translation>
    </message>
    <message>
        <source>Try again once it is complete.</source>
        <translation>请等它完整后重试。</translation>
    </message>
    <message>
        <source>Try again {when}. A token raises the limit.</source>
        <translation>请{when}重试。使用访问令牌可提高限额。</translation>
    </message>
    <message>
        <source>Try again, or run it by hand to see why.</source>
        <translation>请重试，或手动运行以查看原因。</translation>
    </message>
    <message>
        <source>Try again. If it goes on, check the address, and whether a proxy or a sign-in page is in the way.</source>
        <translation>请重试。若问题依旧，请检查地址，以及是否被代理或登录页面拦截。</translation>
    </message>
    <message>
        <source>Type of unquantized weights and activations</source>
        <translation>未量化权重和激活值的类型</translation>
    </message>
    <message>
        <source>Under My Models, open this model&apos;s load settings, and set these.</source>
        <translation>在“我的模型”（My Models）中打开此模型的加载设置，并按如下设置。</translation>
    </message>
    <message>
        <source>Unknown flag {name}.</source>
        <translation>未知参数 {name}。</translation>
    </message>
    <message>
        <source>Unload the model after this long idle</source>
        <translation>空闲这么久后卸载模型</translation>
    </message>
    <message>
        <source>Unpacking llama.cpp</source>
        <translation>正在解压 llama.cpp</translation>
    </message>
    <message>
        <source>Update GGUF Planner, or download the file again.</source>
        <translation>请更新 GGUF Planner，或重新下载该文件。</translation>
    </message>
    <message>
        <source>Update llama.cpp to a build that has --fit.</source>
        <translation>请把 llama.cpp 更新到支持 --fit 的构建。</translation>
    </message>
    <message>
        <source>Update llama.cpp to b{build} or later.</source>
        <translation>请把 llama.cpp 更新到 b{build} 或更高版本。</translation>
    </message>
    <message>
        <source>Update llama.cpp, and look that line up among its issues if it comes again.</source>
        <translation>请更新 llama.cpp；若再次出现，请在其问题列表中搜索该行。</translation>
    </message>
    <message>
        <source>Update llama.cpp.</source>
        <translation>请更新 llama.cpp。</translation>
    </message>
    <message>
        <source>Update llama.cpp. If that does not help, take a GGUF that was made for it, not for a fork or for Ollama.</source>
        <translation>请更新 llama.cpp。若仍无效，请改用为它制作的 GGUF，而不是为分支版本或 Ollama 制作的。</translation>
    </message>
    <message>
        <source>Update the app to use it.</source>
        <translation>请更新应用后再使用它。</translation>
    </message>
    <message>
        <source>Update the driver, and restart. In a container, pass the GPU in, as with `--gpus all`.</source>
        <translation>请更新驱动并重启。在容器中需把 GPU 传入，例如使用 `--gpus all`。</translation>
    </message>
    <message>
        <source>Use --max-model-len {longest}.</source>
        <translation>请使用 --max-model-len {longest}。</translation>
    </message>
    <message>
        <source>Use --tensor-parallel-size {sizes}.</source>
        <translation>请使用 --tensor-parallel-size {sizes}。</translation>
    </message>
    <message>
        <source>Use -ctv f16, or -fa on with q8_0 for both -ctk and -ctv.</source>
        <translation>请使用 -ctv f16，或使用 -fa on 并把 -ctk 和 -ctv 都设为 q8_0。</translation>
    </message>
    <message>
        <source>Use -ctv f16.</source>
        <translation>请使用 -ctv f16。</translation>
    </message>
    <message>
        <source>Use -fa on, or -sm layer.</source>
        <translation>请使用 -fa on 或 -sm layer。</translation>
    </message>
    <message>
        <source>Use -sm layer or -sm tensor.</source>
        <translation>请使用 -sm layer 或 -sm tensor。</translation>
    </message>
    <message>
        <source>Use -sm layer.</source>
        <translation>请使用 -sm layer。</translation>
    </message>
    <message>
        <source>Use a GGUF that kept them, or name an mtp- file with -md.</source>
        <translation>请使用保留了这些层的 GGUF，或用 -md 指定 mtp- 文件。</translation>
    </message>
    <message>
        <source>Use an f16 cache.</source>
        <translation>请使用 f16 缓存。</translation>
    </message>
    <message>
        <source>Use fewer experts</source>
        <translation>使用更少的专家</translation>
    </message>
    <message>
        <source>Use gguf-parser 0.25 or newer.</source>
        <translation>请使用 gguf-parser 0.25 或更新版本。</translation>
    </message>
    <message>
        <source>Use one line of 1 to {most} characters.</source>
        <translation>请使用一行 1 到 {most} 个字符。</translation>
    </message>
    <message>
        <source>Use one or the other.</source>
        <translation>请二选一。</translation>
    </message>
    <message>
        <source>Use only what is already downloaded</source>
        <translation>只使用已下载的内容</translation>
    </message>
    <message>
        <source>Use plain terminal input</source>
        <translation>使用简单的终端输入</translation>
    </message>
    <message>
        <source>Use q8_0 or f16.</source>
        <translation>请使用 q8_0 或 f16。</translation>
    </message>
    <message>
        <source>Use the Jinja chat template</source>
        <translation>使用 Jinja 对话模板</translation>
    </message>
    <message>
        <source>Use the fork that it was made for, or choose another quant.</source>
        <translation>请使用它所针对的分支版本，或选择其他量化。</translation>
    </message>
    <message>
        <source>Use these flags.</source>
        <translation>请使用这些参数。</translation>
    </message>
    <message>
        <source>Use {choices}.</source>
        <translation>请使用 {choices}。</translation>
    </message>
    <message>
        <source>Use {come} in place of {gone}.</source>
        <translation>请用 {come} 代替 {gone}。</translation>
    </message>
    <message>
        <source>Use {count} or less.</source>
        <translation>请使用不大于 {count} 的值。</translation>
    </message>
    <message>
        <source>Use {flag} f16.</source>
        <translation>请使用 {flag} f16。</translation>
    </message>
    <message>
        <source>Use {names}.</source>
        <translation>请使用 {names}。</translation>
    </message>
    <message>
        <source>VAE tiling</source>
        <translation>VAE 分块</translation>
    </message>
    <message>
        <source>Variables for the chat template</source>
        <translation>对话模板的变量</translation>
    </message>
    <message>
        <source>Verify with -sm layer.</source>
        <translation>请用 -sm layer 验证。</translation>
    </message>
    <message>
        <source>Vulkan&apos;s llvmpipe runs on the CPU. To use a GPU, install its Vulkan driver.</source>
        <translation>Vulkan 的 llvmpipe 在 CPU 上运行。要使用 GPU，请安装它的 Vulkan 驱动。</translation>
    </message>
    <message>
        <source>Wait for input before generating</source>
        <translation>生成前先等待输入</translation>
    </message>
    <message>
        <source>Wait for input in the terminal</source>
        <translation>在终端中等待输入</translation>
    </message>
    <message>
        <source>Wait for it to renew, or use another hub.</source>
        <translation>请等待额度恢复，或换一个模型平台。</translation>
    </message>
    <message>
        <source>Warming up</source>
        <translation>正在预热</translation>
    </message>
    <message>
        <source>What to draw</source>
        <translation>要画的内容</translation>
    </message>
    <message>
        <source>What to keep out of the image</source>
        <translation>不希望出现在图像中的内容</translation>
    </message>
    <message>
        <source>When to compact the cache; it has no effect</source>
        <translation>何时整理缓存；已不起作用</translation>
    </message>
    <message>
        <source>Where built-in tools run</source>
        <translation>内置工具的运行位置</translation>
    </message>
    <message>
        <source>Where thoughts go in a reply</source>
        <translation>思考内容在回复中的位置</translation>
    </message>
    <message>
        <source>Whether the model thinks first</source>
        <translation>模型是否先思考</translation>
    </message>
    <message>
        <source>Width</source>
        <translation>宽度</translation>
    </message>
    <message>
        <source>With -ctxcp 0 this model may read a whole conversation again at each turn. Its waits count that.</source>
        <translation>使用 -ctxcp 0 时，此模型每轮都可能重新读取整段对话。所示等待时间已计入这一点。</translation>
    </message>
    <message>
        <source>With fewer layers on the GPU a turn is {factor:.1f} times as quick, at no cost in quality.</source>
        <translation>减少 GPU 上的层数后，每轮速度为 {factor:.1f} 倍，且不损失质量。</translation>
    </message>
    <message>
        <source>With no --max-model-len, vLLM allows for {length:,} tokens.</source>
        <translation>未指定 --max-model-len 时，vLLM 按 {length:,} token 预留。</translation>
    </message>
    <message>
        <source>With {cache} there is room for {change}.</source>
        <translation>使用{cache}后，还能容纳{change}。</translation>
    </message>
    <message>
        <source>With {change} all of it fits {where}.</source>
        <translation>{change}即可装下：{where}。</translation>
    </message>
    <message>
        <source>With {change} all of it probably fits {where}.</source>
        <translation>{change}大概就能装下：{where}。</translation>
    </message>
    <message>
        <source>With {change} and -fa at auto, attention runs on the GPU.</source>
        <translation>{change}并让 -fa 保持 auto，注意力就会在 GPU 上计算。</translation>
    </message>
    <message>
        <source>With {change} for {names}, all stay loaded.</source>
        <translation>对 {names} {change}即可全部保持加载。</translation>
    </message>
    <message>
        <source>With {change} it fits {where}.</source>
        <translation>{change}即可装下：{where}。</translation>
    </message>
    <message>
        <source>With {change} it probably fits {where}.</source>
        <translation>{change}大概就能装下：{where}。</translation>
    </message>
    <message>
        <source>Without --embeddings or --reranking it answers no request for them.</source>
        <translation>不加 --embeddings 或 --reranking，它就不会响应这类请求。</translation>
    </message>
    <message>
        <source>Without {flags} it fits {where}.</source>
        <translation>去掉 {flags} 即可装下：{where}。</translation>
    </message>
    <message>
        <source>Write host:port, like 192.168.1.5:50052. llama.cpp takes no IPv6 address.</source>
        <translation>请写成 host:port，如 192.168.1.5:50052。llama.cpp 不接受 IPv6 地址。</translation>
    </message>
    <message>
        <source>Write it as key = value, or start it with #.</source>
        <translation>请写成“键 = 值”，或以 # 开头。</translation>
    </message>
    <message>
        <source>Write {thousands} or {decimal}.</source>
        <translation>请写成 {thousands} 或 {decimal}。</translation>
    </message>
    <message>
        <source>YaRN&apos;s attention scale</source>
        <translation>YaRN 的注意力缩放</translation>
    </message>
    <message>
        <source>YaRN&apos;s fast correction bound</source>
        <translation>YaRN 的快速校正边界</translation>
    </message>
    <message>
        <source>YaRN&apos;s mix of extrapolation</source>
        <translation>YaRN 的外推混合比例</translation>
    </message>
    <message>
        <source>YaRN&apos;s slow correction bound</source>
        <translation>YaRN 的慢速校正边界</translation>
    </message>
    <message>
        <source>You have no family called {name!r}.</source>
        <translation>你没有名为 {name!r} 的模型系列。</translation>
    </message>
    <message>
        <source>a DLL that it needs is missing or unfit, such as Microsoft&apos;s Visual C++ runtime or CUDA&apos;s</source>
        <translation>它需要的某个 DLL 缺失或不匹配，例如微软的 Visual C++ 运行库或 CUDA 运行库</translation>
    </message>
    <message>
        <source>a context of {context:,} tokens</source>
        <translation>把上下文设为 {context:,} token，</translation>
    </message>
    <message>
        <source>a device such as CUDA0, or none</source>
        <translation>一个设备（如 CUDA0）或 none</translation>
    </message>
    <message>
        <source>a fraction above 0 and up to 1, such as 0.9</source>
        <translation>一个大于 0 且不超过 1 的小数（如 0.9）</translation>
    </message>
    <message>
        <source>a language model</source>
        <translation>语言模型</translation>
    </message>
    <message>
        <source>a layer&apos;s cache</source>
        <translation>某一层的缓存</translation>
    </message>
    <message>
        <source>a list</source>
        <translation>列表</translation>
    </message>
    <message>
        <source>a name</source>
        <translation>一个名称</translation>
    </message>
    <message>
        <source>a number of layers, auto or all</source>
        <translation>一个层数（或 auto、all）</translation>
    </message>
    <message>
        <source>a number of slots from 1 to 256, or -1 for auto</source>
        <translation>一个槽位数（1 到 256，-1 为自动）</translation>
    </message>
    <message>
        <source>a quarter of the context</source>
        <translation>把上下文缩短到四分之一，</translation>
    </message>
    <message>
        <source>a share for each GPU, such as 3,1</source>
        <translation>各 GPU 的比例（如 3,1）</translation>
    </message>
    <message>
        <source>a size</source>
        <translation>一个大小</translation>
    </message>
    <message>
        <source>a value has the unknown type {kind}</source>
        <translation>某个值的类型 {kind} 未知</translation>
    </message>
    <message>
        <source>a whole number from {low} to {high}</source>
        <translation>一个 {low} 到 {high} 之间的整数</translation>
    </message>
    <message>
        <source>a whole number of {low} or more</source>
        <translation>一个不小于 {low} 的整数</translation>
    </message>
    <message>
        <source>a whole number, {least} or more</source>
        <translation>不小于 {least} 的整数</translation>
    </message>
    <message>
        <source>across {count} GPUs</source>
        <translation>分布在 {count} 块 GPU 上</translation>
    </message>
    <message>
        <source>adapter</source>
        <translation>适配器</translation>
    </message>
    <message>
        <source>an f16 cache</source>
        <translation>改用 f16 缓存，</translation>
    </message>
    <message>
        <source>an object</source>
        <translation>对象</translation>
    </message>
    <message>
        <source>an offer</source>
        <translation>某个来源</translation>
    </message>
    <message>
        <source>an offer has neither repositories nor a location</source>
        <translation>某个来源既没有仓库也没有位置</translation>
    </message>
    <message>
        <source>another micro-batch</source>
        <translation>调整微批大小，</translation>
    </message>
    <message>
        <source>another program holds it</source>
        <translation>它正被另一个程序占用</translation>
    </message>
    <message>
        <source>answered with HTTP {status} in place of {file}</source>
        <translation>返回了 HTTP {status}，而不是 {file}</translation>
    </message>
    <message>
        <source>better settings</source>
        <translation>改用更好的设置，</translation>
    </message>
    <message>
        <source>build</source>
        <translation>构建号</translation>
    </message>
    <message>
        <source>by free memory</source>
        <translation>按空闲显存分配</translation>
    </message>
    <message>
        <source>bytes in a name</source>
        <translation>字节的名称</translation>
    </message>
    <message>
        <source>cancelled</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>cannot send part of a file</source>
        <translation>不支持传输文件的一部分</translation>
    </message>
    <message>
        <source>cmd cannot pass a value with a line break in it.</source>
        <translation>cmd 无法传递含有换行的值。</translation>
    </message>
    <message>
        <source>control vector</source>
        <translation>控制向量</translation>
    </message>
    <message>
        <source>depth</source>
        <translation>深度</translation>
    </message>
    <message>
        <source>devices such as CUDA0,CUDA1, or none</source>
        <translation>设备列表（如 CUDA0,CUDA1）或 none</translation>
    </message>
    <message>
        <source>did not answer ({reason})</source>
        <translation>没有响应（{reason}）</translation>
    </message>
    <message>
        <source>did not answer in {timeout:g} s</source>
        <translation>在 {timeout:g} 秒内没有响应</translation>
    </message>
    <message>
        <source>did not list llama.cpp&apos;s releases</source>
        <translation>未列出 llama.cpp 的发行版</translation>
    </message>
    <message>
        <source>dimensions</source>
        <translation>个维度</translation>
    </message>
    <message>
        <source>does not say how large {file} is</source>
        <translation>未说明 {file} 的大小</translation>
    </message>
    <message>
        <source>does not speak a known llama.cpp RPC protocol</source>
        <translation>使用的不是已知的 llama.cpp RPC 协议</translation>
    </message>
    <message>
        <source>draft model</source>
        <translation>草稿模型</translation>
    </message>
    <message>
        <source>elements in a tensor</source>
        <translation>个元素的张量</translation>
    </message>
    <message>
        <source>files, parted by commas</source>
        <translation>以逗号分隔的文件</translation>
    </message>
    <message>
        <source>gave an unexpected answer (HTTP {status})</source>
        <translation>返回了意外的响应（HTTP {status}）</translation>
    </message>
    <message>
        <source>generation at {share:.0%}</source>
        <translation>生成 {share:.0%}</translation>
    </message>
    <message>
        <source>gguf-parser answered for {count} of {used} GPUs.</source>
        <translation>gguf-parser 只给出了 {used} 块 GPU 中 {count} 块的结果。</translation>
    </message>
    <message>
        <source>gguf-parser cannot place tensors on {name}, which has no layers.</source>
        <translation>gguf-parser 无法把张量放到没有任何层的 {name} 上。</translation>
    </message>
    <message>
        <source>gguf-parser does not know the f8_e4m3 cache type.</source>
        <translation>gguf-parser 不支持 f8_e4m3 缓存类型。</translation>
    </message>
    <message>
        <source>gguf-parser failed: {reason}.</source>
        <translation>gguf-parser 运行失败：{reason}。</translation>
    </message>
    <message>
        <source>gguf-parser has no estimate for this {type} alone.</source>
        <translation>gguf-parser 无法单独估算此 {type}。</translation>
    </message>
    <message>
        <source>gguf-parser sizes only GGUFs for llama.cpp and stable-diffusion.cpp.</source>
        <translation>gguf-parser 只能估算用于 llama.cpp 和 stable-diffusion.cpp 的 GGUF。</translation>
    </message>
    <message>
        <source>gguf-parser was not found at {path}.</source>
        <translation>在 {path} 未找到 gguf-parser。</translation>
    </message>
    <message>
        <source>gguf-parser&apos;s answer is not the JSON of an estimate.</source>
        <translation>gguf-parser 返回的不是估算结果的 JSON。</translation>
    </message>
    <message>
        <source>half the context</source>
        <translation>把上下文减半，</translation>
    </message>
    <message>
        <source>ik_llama.cpp can load it. For llama-server, choose another quant.</source>
        <translation>ik_llama.cpp 可以加载它。若要用 llama-server，请选择其他量化。</translation>
    </message>
    <message>
        <source>images of at most {count:,} tokens</source>
        <translation>把图像限制在 {count:,} token 以内，</translation>
    </message>
    <message>
        <source>in RAM, on the CPU</source>
        <translation>在内存中由 CPU 运行</translation>
    </message>
    <message>
        <source>in {wait:.0f} seconds</source>
        <translation>在 {wait:.0f} 秒后</translation>
    </message>
    <message>
        <source>it</source>
        <translation>它</translation>
    </message>
    <message>
        <source>it does not know the {architecture} architecture</source>
        <translation>不支持 {architecture} 架构</translation>
    </message>
    <message>
        <source>it does not know the {name} tokenizer</source>
        <translation>不支持 {name} 分词器</translation>
    </message>
    <message>
        <source>it ended with status {status}</source>
        <translation>其退出状态为 {status}</translation>
    </message>
    <message>
        <source>it has a {{quantization}} template and no quantizations</source>
        <translation>它有 {{quantization}} 模板，却没有列出量化</translation>
    </message>
    <message>
        <source>it has neither model_id nor model_uri</source>
        <translation>它既没有 model_id 也没有 model_uri</translation>
    </message>
    <message>
        <source>it has no tensor type {types}</source>
        <translation>不支持张量类型 {types}</translation>
    </message>
    <message>
        <source>it has no use for the tensor {tensor}</source>
        <translation>张量 {tensor} 是多余的</translation>
    </message>
    <message>
        <source>it has no weights</source>
        <translation>文件中没有权重</translation>
    </message>
    <message>
        <source>it has split parts and no template for their names</source>
        <translation>它有分片，却没有分片名称的模板</translation>
    </message>
    <message>
        <source>it has vision tensors inside the model, as Ollama&apos;s own files do</source>
        <translation>模型内含视觉张量，这是 Ollama 自有文件的做法</translation>
    </message>
    <message>
        <source>it has {found} layers, and its header counts {count}</source>
        <translation>文件有 {found} 层，而文件头记为 {count} 层</translation>
    </message>
    <message>
        <source>it holds far more than a release does</source>
        <translation>其内容远多于正常的发行版</translation>
    </message>
    <message>
        <source>it holds no llama-server</source>
        <translation>其中没有 llama-server</translation>
    </message>
    <message>
        <source>it is big-endian</source>
        <translation>文件是大端序的</translation>
    </message>
    <message>
        <source>it is cut short by {size}</source>
        <translation>文件不完整，缺少 {size}</translation>
    </message>
    <message>
        <source>it is damaged</source>
        <translation>它已损坏</translation>
    </message>
    <message>
        <source>it is far from the prediction, or this kind of run says little about others</source>
        <translation>它与预测相差太远，或这类运行对其他情况参考价值不大</translation>
    </message>
    <message>
        <source>it is to use {used} of {experts} experts</source>
        <translation>要求使用 {experts} 个专家中的 {used} 个</translation>
    </message>
    <message>
        <source>it names neither a repository nor a file</source>
        <translation>它既未指定仓库也未指定文件</translation>
    </message>
    <message>
        <source>it was ended by the signal {name}</source>
        <translation>它被信号 {name} 终止</translation>
    </message>
    <message>
        <source>items in a list</source>
        <translation>项的列表</translation>
    </message>
    <message>
        <source>its alignment is not a power of two</source>
        <translation>其对齐值不是 2 的幂</translation>
    </message>
    <message>
        <source>its header counts no layers</source>
        <translation>文件头记录的层数为零</translation>
    </message>
    <message>
        <source>its header lacks {key}</source>
        <translation>文件头缺少 {key}</translation>
    </message>
    <message>
        <source>its keys and tensors are laid out as in Ollama&apos;s own files</source>
        <translation>其键和张量采用 Ollama 自有文件的布局</translation>
    </message>
    <message>
        <source>its own MTP</source>
        <translation>模型自带的 MTP</translation>
    </message>
    <message>
        <source>its version is {version}, and only 1 and 2 are known</source>
        <translation>其版本为 {version}，而已知的只有 1 和 2</translation>
    </message>
    <message>
        <source>its {type} tensors have another layout</source>
        <translation>其 {type} 张量的布局不同</translation>
    </message>
    <message>
        <source>keys</source>
        <translation>个键</translation>
    </message>
    <message>
        <source>levels of nested lists</source>
        <translation>层嵌套列表</translation>
    </message>
    <message>
        <source>limits on saved prompts that suit the RAM</source>
        <translation>按内存大小限制保存的提示词，</translation>
    </message>
    <message>
        <source>llama-server also takes {flags} from {origin}, so the plan counts that.</source>
        <translation>llama-server 还会从 {origin} 读取 {flags}，方案已将其计入。</translation>
    </message>
    <message>
        <source>llama-server cannot run {name}.</source>
        <translation>llama-server 无法运行 {name}。</translation>
    </message>
    <message>
        <source>llama-server could not listen on {address}.</source>
        <translation>llama-server 无法在 {address} 上监听。</translation>
    </message>
    <message>
        <source>llama-server could not listen: its port is taken, or its host is not this computer.</source>
        <translation>llama-server 无法监听：端口已被占用，或主机地址不属于本机。</translation>
    </message>
    <message>
        <source>llama-server gave no answer ({kind}).</source>
        <translation>llama-server 没有响应（{kind}）。</translation>
    </message>
    <message>
        <source>llama-server has no setting {key}.</source>
        <translation>llama-server 没有 {key} 这项设置。</translation>
    </message>
    <message>
        <source>llama-server has no variable {name}; it is left out.</source>
        <translation>llama-server 没有变量 {name}，已略去。</translation>
    </message>
    <message>
        <source>llama-server makes no dry run with -sm tensor.</source>
        <translation>使用 -sm tensor 时，llama-server 不会试运行。</translation>
    </message>
    <message>
        <source>llama-server printed no memory table.</source>
        <translation>llama-server 没有输出内存表。</translation>
    </message>
    <message>
        <source>llama-server reads {key} from {origin}, and it takes {expected}.</source>
        <translation>llama-server 会从 {origin} 读取 {key}，其值应为 {expected}。</translation>
    </message>
    <message>
        <source>llama-server refused the dry run: {reason}.</source>
        <translation>llama-server 拒绝了试运行：{reason}。</translation>
    </message>
    <message>
        <source>llama-server stopped while it was in use.</source>
        <translation>llama-server 在使用过程中停止了。</translation>
    </message>
    <message>
        <source>llama-server stopped while it was in use: {reason}.</source>
        <translation>llama-server 在使用过程中停止了：{reason}。</translation>
    </message>
    <message>
        <source>llama-server stopped while loading {model}.</source>
        <translation>llama-server 在加载 {model} 时停止了。</translation>
    </message>
    <message>
        <source>llama-server stopped while loading {model}: {reason}.</source>
        <translation>llama-server 在加载 {model} 时停止了：{reason}。</translation>
    </message>
    <message>
        <source>llama-server verifies text GGUFs only.</source>
        <translation>llama-server 只能验证文本 GGUF。</translation>
    </message>
    <message>
        <source>llama-server would take the quotes for a part of the value. Remove them.</source>
        <translation>llama-server 会把引号当作值的一部分，请去掉引号。</translation>
    </message>
    <message>
        <source>llama-server&apos;s answer has no timings.</source>
        <translation>llama-server 的响应中没有耗时数据。</translation>
    </message>
    <message>
        <source>llama-swap cannot hold &quot;{text}&quot; of {name}: it has a line break, or what would be read as a macro.</source>
        <translation>llama-swap 无法保存 {name} 的“{text}”：其中含有换行，或会被当作宏的内容。</translation>
    </message>
    <message>
        <source>llama.cpp aborts on a prompt of over {count:,} tokens, the micro-batch.</source>
        <translation>提示词超过 {count:,} 个 token（微批大小）时，llama.cpp 会中止。</translation>
    </message>
    <message>
        <source>llama.cpp aborts with {count} GPUs. Name {most} at most with -dev.</source>
        <translation>有 {count} 个 GPU 时 llama.cpp 会中止。请用 -dev 指定最多 {most} 个。</translation>
    </message>
    <message>
        <source>llama.cpp aborts: with this quantized cache the graph has {needed} tensors, and it has room for {limit}.</source>
        <translation>llama.cpp 会中止：使用此量化缓存时，计算图有 {needed} 个张量，而上限是 {limit} 个。</translation>
    </message>
    <message>
        <source>llama.cpp aborts: with {experts} experts in use the graph has {needed} tensors, and it has room for {limit}. Lower expert_used_count with --override-kv.</source>
        <translation>llama.cpp 会中止：启用 {experts} 个专家时，计算图有 {needed} 个张量，而上限是 {limit} 个。请用 --override-kv 调低 expert_used_count。</translation>
    </message>
    <message>
        <source>llama.cpp b{build} cannot load this file: {reason}.</source>
        <translation>llama.cpp b{build} 无法加载此文件：{reason}。</translation>
    </message>
    <message>
        <source>llama.cpp cannot use the GPU, since {name} is missing.</source>
        <translation>缺少 {name}，llama.cpp 无法使用 GPU。</translation>
    </message>
    <message>
        <source>llama.cpp cannot use this draft: its vocabulary differs from the model&apos;s ({how}).</source>
        <translation>llama.cpp 无法使用此草稿模型：其词表与主模型不同（{how}）。</translation>
    </message>
    <message>
        <source>llama.cpp could not download the model.</source>
        <translation>llama.cpp 无法下载模型。</translation>
    </message>
    <message>
        <source>llama.cpp crashed, and its log blames neither memory, nor a flag, nor a file.</source>
        <translation>llama.cpp 崩溃了，日志未显示是内存、参数或文件的问题。</translation>
    </message>
    <message>
        <source>llama.cpp does not know that chat template.</source>
        <translation>llama.cpp 不认识该聊天模板。</translation>
    </message>
    <message>
        <source>llama.cpp failed, and this part of the log does not say why.</source>
        <translation>llama.cpp 运行失败，这部分日志没有说明原因。</translation>
    </message>
    <message>
        <source>llama.cpp fails to load: {what} needs one buffer of {size}, more than Vulkan allows. {step}</source>
        <translation>llama.cpp 会加载失败：{what} 需要一个 {size} 的缓冲区，超出了 Vulkan 允许的大小。{step}</translation>
    </message>
    <message>
        <source>llama.cpp itself</source>
        <translation>直接使用 llama.cpp，</translation>
    </message>
    <message>
        <source>llama.cpp no longer loads {types} tensors. Choose the plain quant, which it repacks.</source>
        <translation>llama.cpp 已不再支持 {types} 张量。请选择普通量化，它会自动重排。</translation>
    </message>
    <message>
        <source>llama.cpp refused the value of {flag}.</source>
        <translation>llama.cpp 不接受 {flag} 的值。</translation>
    </message>
    <message>
        <source>llama.cpp splits it at every comma, and each part needs its =BUFFER.</source>
        <translation>llama.cpp 会在每个逗号处拆分，每一部分都需要 =BUFFER。</translation>
    </message>
    <message>
        <source>llama.cpp stopped at an error of another kind than memory, a flag or a damaged file.</source>
        <translation>llama.cpp 因错误而停止，原因不是内存、参数或文件损坏。</translation>
    </message>
    <message>
        <source>llama.cpp then measures the free memory, and keeps in RAM what does not fit.</source>
        <translation>这样 llama.cpp 会测量空闲显存，并把装不下的部分留在内存中。</translation>
    </message>
    <message>
        <source>llama.cpp was killed, as the system does when RAM runs out.</source>
        <translation>llama.cpp 被终止，系统在内存耗尽时就会这样做。</translation>
    </message>
    <message>
        <source>llama.cpp would refuse this.</source>
        <translation>llama.cpp 会拒绝这样的设置。</translation>
    </message>
    <message>
        <source>llama.cpp&apos;s releases have no {backend} build for this system.</source>
        <translation>llama.cpp 的发行版中没有适用于此系统的 {backend} 构建。</translation>
    </message>
    <message>
        <source>memory</source>
        <translation>显存</translation>
    </message>
    <message>
        <source>on the GPU</source>
        <translation>全部在 GPU 上</translation>
    </message>
    <message>
        <source>on {gpus}, with some parts in RAM</source>
        <translation>在 {gpus} 上运行，部分组件在内存中</translation>
    </message>
    <message>
        <source>on {gpus}, with the cache in RAM</source>
        <translation>在 {gpus} 上运行，缓存在内存中</translation>
    </message>
    <message>
        <source>on {gpus}, with {size} of experts in RAM</source>
        <translation>在 {gpus} 上运行，{size} 专家权重在内存中</translation>
    </message>
    <message>
        <source>on {gpus}, with {size} of feed-forward weights in RAM</source>
        <translation>在 {gpus} 上运行，{size} 前馈权重在内存中</translation>
    </message>
    <message>
        <source>on {gpus}, with {size} of weights in RAM</source>
        <translation>在 {gpus} 上运行，{size} 权重在内存中</translation>
    </message>
    <message>
        <source>q8_0 caches</source>
        <translation>改用 q8_0 缓存，</translation>
    </message>
    <message>
        <source>saved prompts stay under {size} of RAM: LM Studio lets them grow to 8 GiB</source>
        <translation>保存的提示词占用内存不超过 {size}（LM Studio 允许其增长到 8 GiB）</translation>
    </message>
    <message>
        <source>shard</source>
        <translation>分片</translation>
    </message>
    <message>
        <source>that is not a path</source>
        <translation>这不是路径</translation>
    </message>
    <message>
        <source>the GPU</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>the compute buffer</source>
        <translation>计算缓冲区</translation>
    </message>
    <message>
        <source>the computer was busy with other work</source>
        <translation>电脑当时正忙于其他任务</translation>
    </message>
    <message>
        <source>the context&apos;s cache</source>
        <translation>上下文缓存</translation>
    </message>
    <message>
        <source>the environment</source>
        <translation>环境变量</translation>
    </message>
    <message>
        <source>the file mapped</source>
        <translation>改用文件映射，</translation>
    </message>
    <message>
        <source>the plan is for a described machine</source>
        <translation>方案针对的是一台描述出来的机器</translation>
    </message>
    <message>
        <source>the repository&apos;s draft ({kind})</source>
        <translation>仓库中的草稿模型（{kind}）</translation>
    </message>
    <message>
        <source>the share of memory that vLLM may use holds no sequence of full length</source>
        <translation>vLLM 可用的显存份额容不下一条完整长度的序列</translation>
    </message>
    <message>
        <source>with {count} of {total} layers on {gpus}</source>
        <translation>{total} 层中有 {count} 层在 {gpus} 上</translation>
    </message>
    <message>
        <source>{count} GPUs</source>
        <translation>{count} 块 GPU</translation>
    </message>
    <message>
        <source>{device} has {size} free</source>
        <translation>{device} 有 {size} 可用</translation>
    </message>
    <message>
        <source>{device} is {size} short</source>
        <translation>{device} 还差 {size}</translation>
    </message>
    <message>
        <source>{file} does not match the digest that GitHub gives, so it was deleted.</source>
        <translation>{file} 与 GitHub 给出的摘要不符，已被删除。</translation>
    </message>
    <message>
        <source>{file} is for another model, so it is left out.</source>
        <translation>{file} 属于其他模型，已略去。</translation>
    </message>
    <message>
        <source>{file} was not unpacked: {reason}.</source>
        <translation>未解压 {file}：{reason}。</translation>
    </message>
    <message>
        <source>{fits}, but cannot run alone: it needs {parts} too.</source>
        <translation>{fits}，但不能单独运行，还需要 {parts}。</translation>
    </message>
    <message>
        <source>{fits}, but it is tight: {device} has {size} to spare.</source>
        <translation>{fits}，但很紧张，{device} 仅剩 {size}。</translation>
    </message>
    <message>
        <source>{fits}.</source>
        <translation>{fits}。</translation>
    </message>
    <message>
        <source>{flags} is in the way: without it less is read from disk.</source>
        <translation>问题出在 {flags}：去掉后从磁盘读取的更少。</translation>
    </message>
    <message>
        <source>{flag} changes what the server takes, and the plan does not count it.</source>
        <translation>{flag} 会改变服务器的内存占用，而方案未将其计入。</translation>
    </message>
    <message>
        <source>{flag} fetches and runs a model of its own choice.</source>
        <translation>{flag} 会自行选择、下载并运行模型。</translation>
    </message>
    <message>
        <source>{flag} is not known here, so it may let the server run programs or write files.</source>
        <translation>{flag} 是未知参数，可能会允许服务器运行程序或写入文件。</translation>
    </message>
    <message>
        <source>{flag} lets clients reach other computers through this one.</source>
        <translation>{flag} 允许客户端通过这台电脑访问其他电脑。</translation>
    </message>
    <message>
        <source>{flag} lets clients read the files of a folder.</source>
        <translation>{flag} 允许客户端读取某个文件夹中的文件。</translation>
    </message>
    <message>
        <source>{flag} lets the model run commands, and read and write your files.</source>
        <translation>{flag} 允许模型运行命令并读写你的文件。</translation>
    </message>
    <message>
        <source>{flag} lets the server start other programs.</source>
        <translation>{flag} 允许服务器启动其他程序。</translation>
    </message>
    <message>
        <source>{flag} lets the server write files.</source>
        <translation>{flag} 允许服务器写入文件。</translation>
    </message>
    <message>
        <source>{flag} opens a tunnel to the server from the internet.</source>
        <translation>{flag} 会开启从互联网通往服务器的隧道。</translation>
    </message>
    <message>
        <source>{gpu} ({device}) holds no layers: a whole turn is as quick without it.</source>
        <translation>{gpu}（{device}）未分配任何层：不用它，整轮对话也一样快。</translation>
    </message>
    <message>
        <source>{key} in {file}</source>
        <translation>{key}：{file} 层</translation>
    </message>
    <message>
        <source>{layers}, and {size} of their experts in RAM</source>
        <translation>{layers}，其中 {size} 专家权重在内存中</translation>
    </message>
    <message>
        <source>{layers}, and {size} of their feed-forward weights in RAM</source>
        <translation>{layers}，其中 {size} 前馈权重在内存中</translation>
    </message>
    <message>
        <source>{layers}, and {size} of their weights in RAM</source>
        <translation>{layers}，其中 {size} 权重在内存中</translation>
    </message>
    <message>
        <source>{name!r} is not a file inside its folder</source>
        <translation>{name!r} 不是其文件夹内的文件</translation>
    </message>
    <message>
        <source>{name} holds a secret, so it is left out of the command. Run passes it in {variable}; set that to run the command yourself.</source>
        <translation>{name} 含有机密信息，因此不写入命令。“运行”会通过 {variable} 传递它；若要自行运行命令，请设置该变量。</translation>
    </message>
    <message>
        <source>{quant} is nearly quick enough at {context}, and better than the quants that are.</source>
        <translation>上下文为 {context} 时，{quant} 接近够快，且质量好于那些够快的量化。</translation>
    </message>
    <message>
        <source>{quant} is quick enough at {context}, but loses much: a smaller model may serve better.</source>
        <translation>上下文为 {context} 时，{quant} 速度够快，但质量损失较大，更小的模型可能更合适。</translation>
    </message>
    <message>
        <source>{quant} is the best quality that is quick enough, at {context}.</source>
        <translation>上下文为 {context} 时，{quant} 是速度够快的量化中质量最好的。</translation>
    </message>
    <message>
        <source>{quant} is the best quality that keeps most of the speed, at {context}.</source>
        <translation>在 {context} 下，{quant} 是保留大部分速度的最佳质量。</translation>
    </message>
    <message>
        <source>{text!r} is not a PCI Express link.</source>
        <translation>{text!r} 不是有效的 PCI Express 链路。</translation>
    </message>
    <message>
        <source>{theirs:,} tokens against {ours:,}</source>
        <translation>{theirs:,} 个 token 对 {ours:,} 个</translation>
    </message>
    <message>
        <source>{token} cannot stand there</source>
        <translation>{token} 不能出现在该位置</translation>
    </message>
    <message>
        <source>{users!r} is not a number of users.</source>
        <translation>{users!r} 不是有效的用户数。</translation>
    </message>
    <message>
        <source>{variable} depends on a choice in the script. Its first value is used.</source>
        <translation>{variable} 取决于脚本中的分支，这里使用它的第一个值。</translation>
    </message>
    <message>
        <source>{variable} names GPU {entry} twice, so CUDA refuses it and plans use the CPU.</source>
        <translation>{variable} 两次指定了 GPU {entry}，因此 CUDA 拒绝使用，方案改用 CPU。</translation>
    </message>
    <message>
        <source>{what} is {value}, not an object</source>
        <translation>{what}是{value}，而不是对象</translation>
    </message>
    <message>
        <source>{where} has no {selector!r}.</source>
        <translation>{where} 中没有 {selector!r}。</translation>
    </message>
    <message>
        <source>{where} holds no GGUF file.</source>
        <translation>{where} 中没有 GGUF 文件。</translation>
    </message>
    <message>
        <source>{where} holds no model, only files that go with one.</source>
        <translation>{where} 中没有模型，只有配套文件。</translation>
    </message>
    <message>
        <source>{worker!r} cannot be a worker&apos;s name.</source>
        <translation>{worker!r} 不能用作节点名称。</translation>
    </message>
    <message>
        <source>{worker} has an IPv6 address, which llama.cpp&apos;s --rpc cannot take.</source>
        <translation>{worker} 使用 IPv6 地址，llama.cpp 的 --rpc 不支持。</translation>
    </message>
    <message>
        <source>{worker} is left out: {reason}</source>
        <translation>已略过 {worker}：{reason}</translation>
    </message>
    <message>
        <source>{worker}: {warning}</source>
        <translation>{worker}：{warning}</translation>
    </message>
    <message>
        <source>A {type} V cache needs flash attention, which is off or has no kernel for it here.</source>
        <translation>{type} 类型的 V 缓存需要 Flash Attention，但它已关闭，或在此没有对应的内核。</translation>
    </message>
    <message>
        <source>Update llama.cpp, or plan for a newer build with --llama-build.</source>
        <translation>请更新 llama.cpp，或用 --llama-build 按较新的版本规划。</translation>
    </message>
    <message>
        <source>This machine has no GPU.</source>
        <translation>此机器没有 GPU。</translation>
    </message>
    <message>
        <source>This machine has no local GPU called {name}.</source>
        <translation>此机器没有名为 {name} 的本地 GPU。</translation>
    </message>
    <message>
        <source>Choose one of those.</source>
        <translation>请从中选择。</translation>
    </message>
    <message>
        <source>Latent attention keeps K and V in one cache.</source>
        <translation>潜在注意力把 K 和 V 放在同一个缓存中。</translation>
    </message>
    <message>
        <source>Give -ctk and -ctv the same type.</source>
        <translation>请为 -ctk 和 -ctv 指定相同的类型。</translation>
    </message>
    <message>
        <source>No effect on the plan.</source>
        <translation>不影响方案。</translation>
    </message>
    <message>
        <source>Default: {value}.</source>
        <translation>默认：{value}。</translation>
    </message>
    <message>
        <source>Saved states kept in RAM for each slot</source>
        <translation>每个槽位在内存中保留的状态数</translation>
    </message>
    <message>
        <source>Fewest tokens between checkpoints</source>
        <translation>检查点之间的最少 token 数</translation>
    </message>
    <message>
        <source>Serve embeddings: every token has an output</source>
        <translation>提供嵌入服务：每个 token 都有输出</translation>
    </message>
    <message>
        <source>Serve a reranking model</source>
        <translation>提供重排序模型服务</translation>
    </message>
    <message>
        <source>How token embeddings are combined</source>
        <translation>token 嵌入的合并方式</translation>
    </message>
    <message>
        <source>Sample on the GPU</source>
        <translation>在 GPU 上采样</translation>
    </message>
    <message>
        <source>Replace values in the model&apos;s header</source>
        <translation>替换模型文件头中的值</translation>
    </message>
    <message>
        <source>How positions are stretched</source>
        <translation>位置编码的缩放方式</translation>
    </message>
    <message>
        <source>Stretch positions by this factor</source>
        <translation>位置编码的缩放倍数</translation>
    </message>
    <message>
        <source>The length that YaRN stretches from</source>
        <translation>YaRN 缩放前的原始长度</translation>
    </message>
    <message>
        <source>MiB of VRAM that cache experts kept in RAM</source>
        <translation>用于缓存内存中专家的显存 MiB 数</translation>
    </message>
    <message>
        <source>Copy weights from RAM to the first GPU for large batches</source>
        <translation>大批次时把权重从内存复制到第一块 GPU</translation>
    </message>
    <message>
        <source>Use no pinned buffer for weights in RAM</source>
        <translation>内存中的权重不使用锁页缓冲区</translation>
    </message>
    <message>
        <source>Rearrange weights in RAM for faster CPU kernels</source>
        <translation>重排内存中的权重，以使用更快的 CPU 内核</translation>
    </message>
    <message>
        <source>Whether the file is mapped, read or locked in RAM</source>
        <translation>文件是映射、读入还是锁定在内存中</translation>
    </message>
    <message>
        <source>Leave large look-up tables on disk</source>
        <translation>把大型查找表留在磁盘上</translation>
    </message>
    <message>
        <source>Read the file past the system&apos;s cache</source>
        <translation>绕过系统缓存读取文件</translation>
    </message>
    <message>
        <source>A Hugging Face repository, as owner/name[:quant]</source>
        <translation>Hugging Face 仓库，格式为 owner/name[:quant]</translation>
    </message>
    <message>
        <source>The exact file in the -hf repository</source>
        <translation>-hf 仓库中的具体文件</translation>
    </message>
    <message>
        <source>Load the repository&apos;s projector with -hf</source>
        <translation>使用 -hf 时加载仓库中的投影器</translation>
    </message>
    <message>
        <source>Fewest tokens that an image becomes</source>
        <translation>一张图像最少转成的 token 数</translation>
    </message>
    <message>
        <source>Most tokens that an image becomes</source>
        <translation>一张图像最多转成的 token 数</translation>
    </message>
    <message>
        <source>Kinds of speculative decoding</source>
        <translation>投机解码的类型</translation>
    </message>
    <message>
        <source>As -ngl, for the draft model</source>
        <translation>同 -ngl，用于草稿模型</translation>
    </message>
    <message>
        <source>Most tokens drafted in one step</source>
        <translation>每步最多起草的 token 数</translation>
    </message>
    <message>
        <source>Overhead in MiB: for the RAM, then for each GPU</source>
        <translation>开销（MiB）：先内存，后每块 GPU</translation>
    </message>
    <message>
        <source>Image width</source>
        <translation>图像宽度</translation>
    </message>
    <message>
        <source>Image height</source>
        <translation>图像高度</translation>
    </message>
    <message>
        <source>Decode the image in tiles, in far less memory</source>
        <translation>分块解码图像，占用小得多</translation>
    </message>
    <message>
        <source>Keep the VAE in RAM</source>
        <translation>把 VAE 留在内存中</translation>
    </message>
    <message>
        <source>Keep the text encoders in RAM</source>
        <translation>把文本编码器留在内存中</translation>
    </message>
    <message>
        <source>Longest sequence; 32k is 32000, 32K is 32768, -1 is auto</source>
        <translation>最长序列；32k 为 32000，32K 为 32768，-1 为自动</translation>
    </message>
    <message>
        <source>Type of vLLM&apos;s cache</source>
        <translation>vLLM 缓存的类型</translation>
    </message>
    <message>
        <source>GPUs that each layer is spread over</source>
        <translation>每层分布到的 GPU 数</translation>
    </message>
    <message>
        <source>The share of each GPU that vLLM takes</source>
        <translation>vLLM 在每块 GPU 上占用的比例</translation>
    </message>
    <message>
        <source>Context in tokens, over all slots; 0 is the trained length</source>
        <translation>所有槽位合计的上下文 token 数；0 为训练长度</translation>
    </message>
    <message>
        <source>Slots: requests served at once</source>
        <translation>槽位：同时处理的请求数</translation>
    </message>
    <message>
        <source>One cache for all slots</source>
        <translation>所有槽位共用一个缓存</translation>
    </message>
    <message>
        <source>Context for each slot; without -c, it sizes the cache</source>
        <translation>每个槽位的上下文；没有 -c 时由它决定缓存大小</translation>
    </message>
    <message>
        <source>Most prompt tokens taken in one step</source>
        <translation>每步最多读入的提示词 token 数</translation>
    </message>
    <message>
        <source>Tokens computed at once; sizes the compute buffer</source>
        <translation>一次计算的 token 数；决定计算缓冲区大小</translation>
    </message>
    <message>
        <source>Flash attention: a far smaller compute buffer at long context</source>
        <translation>Flash Attention：长上下文时计算缓冲区小得多</translation>
    </message>
    <message>
        <source>Type of the cached keys</source>
        <translation>K 缓存的类型</translation>
    </message>
    <message>
        <source>Type of the cached values; a quantized one needs flash attention</source>
        <translation>V 缓存的类型；量化类型需要 Flash Attention</translation>
    </message>
    <message>
        <source>Give sliding-window layers the whole context</source>
        <translation>为滑动窗口层分配完整上下文</translation>
    </message>
    <message>
        <source>Keep each cache on its layer&apos;s GPU; off keeps them in RAM</source>
        <translation>缓存随所在层放在 GPU 上；关闭则放在内存中</translation>
    </message>
    <message>
        <source>RAM that saved prompts may grow to; 0 none, -1 no limit</source>
        <translation>提示词缓存的内存上限；0 为不用，-1 为不限</translation>
    </message>
    <message>
        <source>Let llama.cpp shrink what is not set until it fits</source>
        <translation>让 llama.cpp 自动缩减未指定的项，直到装得下</translation>
    </message>
    <message>
        <source>MiB that --fit leaves free on each GPU</source>
        <translation>--fit 在每块 GPU 上留出的 MiB 数</translation>
    </message>
    <message>
        <source>Shortest context that --fit may choose</source>
        <translation>--fit 可选的最短上下文</translation>
    </message>
    <message>
        <source>Layers on the GPUs, counted from the output end</source>
        <translation>卸载到 GPU 的层数，从输出端算起</translation>
    </message>
    <message>
        <source>How several GPUs share the model</source>
        <translation>多块 GPU 如何分担模型</translation>
    </message>
    <message>
        <source>Each GPU&apos;s share of the layers</source>
        <translation>各 GPU 分到的层数比例</translation>
    </message>
    <message>
        <source>The GPU that -sm none uses</source>
        <translation>-sm none 所用的 GPU</translation>
    </message>
    <message>
        <source>The GPUs to use, in order; none for the CPU alone</source>
        <translation>要使用的 GPU 及顺序；none 为仅用 CPU</translation>
    </message>
    <message>
        <source>RPC servers that lend their devices</source>
        <translation>提供设备的 RPC 服务器</translation>
    </message>
    <message>
        <source>Put matching tensors on a device; the first match wins</source>
        <translation>把匹配的张量放到指定设备；以第一个匹配为准</translation>
    </message>
    <message>
        <source>Keep all experts in RAM</source>
        <translation>把所有专家留在内存中</translation>
    </message>
    <message>
        <source>Keep the experts of the first N layers in RAM</source>
        <translation>把前 N 层的专家留在内存中</translation>
    </message>
    <message>
        <source>Keep the dense feed-forward weights of the first N layers in RAM</source>
        <translation>把前 N 层的稠密前馈权重留在内存中</translation>
    </message>
    <message>
        <source>Map the file; off reads it into RAM</source>
        <translation>映射文件；关闭则读入内存</translation>
    </message>
    <message>
        <source>Keep the weights from being swapped out</source>
        <translation>防止权重被换出内存</translation>
    </message>
    <message>
        <source>The model&apos;s file</source>
        <translation>模型文件</translation>
    </message>
    <message>
        <source>The vision or audio projector&apos;s file</source>
        <translation>视觉或音频投影器文件</translation>
    </message>
    <message>
        <source>Put the projector on a GPU</source>
        <translation>把投影器放到 GPU 上</translation>
    </message>
    <message>
        <source>The draft model&apos;s file</source>
        <translation>草稿模型文件</translation>
    </message>
    <message>
        <source>LoRA adapters</source>
        <translation>LoRA 适配器</translation>
    </message>
</context>
<context>
    <name>SettingsDialog</name>
    <message>
        <source>Settings…</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>The command line follows these too.</source>
        <translation>命令行也使用这些设置。</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>General</source>
        <translation>常规</translation>
    </message>
    <message>
        <source>Hubs</source>
        <translation>模型平台</translation>
    </message>
    <message>
        <source>Programs</source>
        <translation>程序</translation>
    </message>
    <message>
        <source>Settings pages</source>
        <translation>设置页</translation>
    </message>
    <message>
        <source>There is no keyring here, so the token lasts until the app closes.</source>
        <translation>本机没有密钥环，访问令牌只在程序关闭前有效。</translation>
    </message>
    <message>
        <source>There is no {program} that can be run at {path}.</source>
        <translation>{path} 处没有可运行的 {program}。</translation>
    </message>
    <message>
        <source>Correct it, or leave it empty.</source>
        <translation>请更正或留空。</translation>
    </message>
</context>
<context>
    <name>ShareMenu</name>
    <message>
        <source>Save as PNG…</source>
        <translation>保存为 PNG…</translation>
    </message>
    <message>
        <source>Save as Markdown…</source>
        <translation>保存为 Markdown…</translation>
    </message>
    <message>
        <source>Save as CSV…</source>
        <translation>保存为 CSV…</translation>
    </message>
    <message>
        <source>Copy as a picture</source>
        <translation>复制为图片</translation>
    </message>
    <message>
        <source>Copy as Markdown</source>
        <translation>复制为 Markdown</translation>
    </message>
    <message>
        <source>Save the grid</source>
        <translation>保存对比表</translation>
    </message>
    <message>
        <source>Saved {name}.</source>
        <translation>已保存 {name}。</translation>
    </message>
    <message>
        <source>{name} could not be saved: {reason}.</source>
        <translation>无法保存 {name}：{reason}。</translation>
    </message>
    <message>
        <source>Choose another folder.</source>
        <translation>请选择其他文件夹。</translation>
    </message>
    <message>
        <source>The grid is on the clipboard.</source>
        <translation>对比表已复制到剪贴板。</translation>
    </message>
</context>
<context>
    <name>Shell</name>
    <message>
        <source>Open a file…</source>
        <translation>打开文件…</translation>
    </message>
    <message>
        <source>Open a folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Open recent</source>
        <translation>最近打开</translation>
    </message>
    <message>
        <source>Help</source>
        <translation>帮助</translation>
    </message>
    <message>
        <source>Manual</source>
        <translation>手册</translation>
    </message>
    <message>
        <source>Running a model</source>
        <translation>运行模型</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>Clear the list</source>
        <translation>清空列表</translation>
    </message>
    <message>
        <source>Go to the search box</source>
        <translation>转到搜索框</translation>
    </message>
    <message>
        <source>Home</source>
        <translation>首页</translation>
    </message>
    <message>
        <source>Go to the flags</source>
        <translation>转到参数</translation>
    </message>
    <message>
        <source>Find best flags</source>
        <translation>查找最佳参数</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Copy the command</source>
        <translation>复制命令</translation>
    </message>
    <message>
        <source>Download</source>
        <translation>下载</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Undo a change to the flags</source>
        <translation>撤销对参数的更改</translation>
    </message>
</context>
<context>
    <name>ShellChip</name>
    <message>
        <source>For this shell only.</source>
        <translation>仅适用于此 shell。</translation>
    </message>
</context>
<context>
    <name>SourcePane</name>
    <message>
        <source>Where to search</source>
        <translation>搜索范围</translation>
    </message>
    <message>
        <source>Order of results</source>
        <translation>结果排序</translation>
    </message>
    <message>
        <source>Open a file (Ctrl+O)</source>
        <translation>打开文件 (Ctrl+O)</translation>
    </message>
    <message>
        <source>Home (Ctrl+0)</source>
        <translation>首页（Ctrl+0）</translation>
    </message>
    <message>
        <source>Search, or paste a link, command or log</source>
        <translation>搜索，或粘贴链接、命令、日志</translation>
    </message>
    <message>
        <source>Model: a search, repository, link, path, command or log</source>
        <translation>模型：搜索词、仓库、链接、路径、命令或日志</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Catalogue</source>
        <translation>目录</translation>
    </message>
    <message>
        <source>Most downloaded</source>
        <translation>下载最多</translation>
    </message>
    <message>
        <source>Most liked</source>
        <translation>点赞最多</translation>
    </message>
    <message>
        <source>Trending</source>
        <translation>热门</translation>
    </message>
    <message>
        <source>Recently updated</source>
        <translation>最近更新</translation>
    </message>
    <message>
        <source>Use cached copy</source>
        <translation>使用缓存副本</translation>
    </message>
</context>
<context>
    <name>Speeds</name>
    <message>
        <source>Name the GPU for tokens/s…</source>
        <translation>指定 GPU 型号以估算速度…</translation>
    </message>
    <message>
        <source>tokens/s each</source>
        <translation>token/s（每人）</translation>
    </message>
    <message>
        <source>tokens/s</source>
        <translation>token/s</translation>
    </message>
    <message>
        <source>Predicted, with {count} tokens in the cache.</source>
        <translation>预测值，缓存中已有 {count} token。</translation>
    </message>
    <message>
        <source>The draft gains least on prose, and most on code.</source>
        <translation>草稿模型对普通文本提速最少，对代码提速最多。</translation>
    </message>
</context>
<context>
    <name>Stack</name>
    <message>
        <source>Add to stack</source>
        <translation>加入组合</translation>
    </message>
    <message>
        <source>Plan it together with other models, with these flags</source>
        <translation>使用这些参数，与其他模型一起规划</translation>
    </message>
    <message>
        <source>Save the stack</source>
        <translation>保存组合</translation>
    </message>
</context>
<context>
    <name>StackRunner</name>
    <message>
        <source>Only this computer will reach them. Run the stack again.</source>
        <translation>现在只有本机能访问它们。请重新运行组合。</translation>
    </message>
    <message>
        <source>The free memory has changed.</source>
        <translation>空闲内存已变化。</translation>
    </message>
</context>
<context>
    <name>StackTab</name>
    <message>
        <source>Stack</source>
        <translation>组合</translation>
    </message>
    <message>
        <source>The models that the bars show</source>
        <translation>条形图显示的模型</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Open…</source>
        <translation>打开…</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清空</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>As presets for llama-server&apos;s router…</source>
        <translation>保存为 llama-server 路由器的预设…</translation>
    </message>
    <message>
        <source>For llama-swap…</source>
        <translation>用于 llama-swap…</translation>
    </message>
    <message>
        <source>For Docker Compose…</source>
        <translation>用于 Docker Compose…</translation>
    </message>
    <message>
        <source>Download</source>
        <translation>下载</translation>
    </message>
    <message>
        <source>Stop all</source>
        <translation>全部停止</translation>
    </message>
    <message>
        <source>Run all</source>
        <translation>全部运行</translation>
    </message>
    <message>
        <source>Download what is missing, and start a server for each model</source>
        <translation>下载缺少的文件，并为每个模型启动一个服务器</translation>
    </message>
    <message>
        <source>Open a file with several models</source>
        <translation>打开包含多个模型的文件</translation>
    </message>
    <message>
        <source>Choose a model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Open a file…</source>
        <translation>打开文件…</translation>
    </message>
    <message>
        <source>Open a model and choose Add to stack, for each of them. Or drop a presets .ini, a llama-swap or a compose file here.</source>
        <translation>逐个打开模型并选择“加入组合”，或把预设 .ini、llama-swap 或 Compose 文件拖到这里。</translation>
    </message>
    <message>
        <source>The stack is empty</source>
        <translation>组合是空的</translation>
    </message>
    <message>
        <source>Run several models at once</source>
        <translation>同时运行多个模型</translation>
    </message>
    <message>
        <source>Planning…</source>
        <translation>正在规划…</translation>
    </message>
    <message>
        <source>Loaded together: {numbers}</source>
        <translation>同时加载：{numbers}</translation>
    </message>
    <message>
        <source>All at once</source>
        <translation>全部同时加载</translation>
    </message>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>Download {size}</source>
        <translation>下载 {size}</translation>
    </message>
    <message>
        <source>Restart</source>
        <translation>重启</translation>
    </message>
    <message>
        <source>Run the first set</source>
        <translation>运行第一组</translation>
    </message>
</context>
<context>
    <name>Stacking</name>
    <message>
        <source>{name} is number {number} in the Stack tab.</source>
        <translation>{name} 是“组合”标签页中的第 {number} 个。</translation>
    </message>
</context>
<context>
    <name>StepsDialog</name>
    <message>
        <source>{program} starts the model itself, with these settings.</source>
        <translation>{program} 会按这些设置自行启动模型。</translation>
    </message>
    <message>
        <source>Use this plan in {program}</source>
        <translation>在 {program} 中使用此方案</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>完成</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Save…</source>
        <translation>保存…</translation>
    </message>
    <message>
        <source>Saved as {path}.</source>
        <translation>已保存为 {path}。</translation>
    </message>
</context>
<context>
    <name>SystemField</name>
    <message>
        <source>System</source>
        <translation>系统</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
</context>
<context>
    <name>Tasks</name>
    <message>
        <source>Something unexpected went wrong.</source>
        <translation>发生了意外错误。</translation>
    </message>
    <message>
        <source>Try again; the log has the details.</source>
        <translation>请重试；详情见日志。</translation>
    </message>
</context>
<context>
    <name>TokenDialog</name>
    <message>
        <source>Add a {hub} token</source>
        <translation>添加 {hub} 访问令牌</translation>
    </message>
    <message>
        <source>It is kept in the system&apos;s keyring, and sent to this hub alone.</source>
        <translation>它保存在系统密钥环中，只会发送给此平台。</translation>
    </message>
    <message>
        <source>Save and retry</source>
        <translation>保存并重试</translation>
    </message>
    <message>
        <source>Token</source>
        <translation>访问令牌</translation>
    </message>
    <message>
        <source>There is no keyring here, so the token lasts until the app closes.</source>
        <translation>本机没有密钥环，访问令牌只在程序关闭前有效。</translation>
    </message>
</context>
<context>
    <name>Toolbar</name>
    <message>
        <source>Views</source>
        <translation>视图</translation>
    </message>
    <message>
        <source>Machine to plan for</source>
        <translation>要规划的机器</translation>
    </message>
    <message>
        <source>Engine</source>
        <translation>引擎</translation>
    </message>
    <message>
        <source>Menu</source>
        <translation>菜单</translation>
    </message>
    <message>
        <source>This computer</source>
        <translation>本机</translation>
    </message>
    <message>
        <source>Describe a GPU…</source>
        <translation>描述 GPU…</translation>
    </message>
    <message>
        <source>No GPU</source>
        <translation>无 GPU</translation>
    </message>
    <message>
        <source>This computer, adjusted</source>
        <translation>本机（已调整）</translation>
    </message>
    <message>
        <source>Auto engine</source>
        <translation>自动选择引擎</translation>
    </message>
    <message>
        <source>Built-in</source>
        <translation>内置</translation>
    </message>
</context>
<context>
    <name>TradeRow</name>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
</context>
<context>
    <name>Verify</name>
    <message>
        <source>Verify</source>
        <translation>验证</translation>
    </message>
    <message>
        <source>Compare with a dry run of your own llama-server. It loads no weights.</source>
        <translation>与你自己的 llama-server 的试运行结果对比，不会加载权重。</translation>
    </message>
    <message>
        <source>Our figures beside llama-server&apos;s</source>
        <translation>估算值与 llama-server 的对比</translation>
    </message>
    <message>
        <source>Verifying</source>
        <translation>正在验证</translation>
    </message>
    <message>
        <source>Waiting for llama-server&apos;s dry run…</source>
        <translation>正在等待 llama-server 试运行…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Choose llama-server…</source>
        <translation>选择 llama-server…</translation>
    </message>
    <message>
        <source>Install llama.cpp, or show where it is.</source>
        <translation>请安装 llama.cpp，或指定它的位置。</translation>
    </message>
    <message>
        <source>Edit the flags</source>
        <translation>编辑参数</translation>
    </message>
    <message>
        <source>Choose llama-server</source>
        <translation>选择 llama-server</translation>
    </message>
    <message>
        <source>In MiB, without overhead</source>
        <translation>单位：MiB，不含开销</translation>
    </message>
    <message>
        <source>{program} agrees to the MiB.</source>
        <translation>与 {program} 一致，精确到 MiB。</translation>
    </message>
    <message>
        <source>{program} agrees to within {gap} MiB.</source>
        <translation>与 {program} 相差不超过 {gap} MiB。</translation>
    </message>
    <message>
        <source>{program} differs by up to {gap} MiB, on {device}.</source>
        <translation>与 {program} 最多相差 {gap} MiB（{device}）。</translation>
    </message>
    <message>
        <source>It was given {flags}.</source>
        <translation>所用参数：{flags}。</translation>
    </message>
    <message>
        <source>Difference</source>
        <translation>差值</translation>
    </message>
</context>
<context>
    <name>Welcome</name>
    <message>
        <source>Open a file…</source>
        <translation>打开文件…</translation>
    </message>
    <message>
        <source>Models that would fit</source>
        <translation>装得下的模型</translation>
    </message>
    <message>
        <source>Back to the plan</source>
        <translation>返回方案</translation>
    </message>
    <message>
        <source>Search, paste a link or drop a GGUF</source>
        <translation>搜索、粘贴链接，或拖入 GGUF</translation>
    </message>
    <message>
        <source>See what each GPU and the RAM will hold, before any download.</source>
        <translation>无需下载，先看清每块 GPU 和内存各要占用多少。</translation>
    </message>
    <message>
        <source>Opening…</source>
        <translation>正在打开…</translation>
    </message>
    <message>
        <source>Planning</source>
        <translation>正在规划</translation>
    </message>
    <message>
        <source>This model could not be read</source>
        <translation>无法读取此模型</translation>
    </message>
    <message>
        <source>This cannot be planned</source>
        <translation>无法规划</translation>
    </message>
    <message>
        <source>Choose another quant or file.</source>
        <translation>请选择其他量化或文件。</translation>
    </message>
    <message>
        <source>Change the flags below.</source>
        <translation>请修改下方的参数。</translation>
    </message>
    <message>
        <source>This is a projector</source>
        <translation>这是投影器</translation>
    </message>
    <message>
        <source>This is an adapter</source>
        <translation>这是适配器</translation>
    </message>
    <message>
        <source>This is an importance matrix</source>
        <translation>这是重要性矩阵</translation>
    </message>
    <message>
        <source>This is not a model</source>
        <translation>这不是模型</translation>
    </message>
    <message>
        <source>None in the catalogue would be quick enough here for this purpose.</source>
        <translation>目录中没有在这里对此用途足够快的模型。</translation>
    </message>
    <message>
        <source>Looking…</source>
        <translation>正在查找…</translation>
    </message>
</context>
<context>
    <name>Words</name>
    <message>
        <source>{rate} tokens/s</source>
        <translation>{rate} token/s</translation>
    </message>
    <message>
        <source>prompt ≈ {rate} tokens/s</source>
        <translation>提示词 ≈ {rate} token/s</translation>
    </message>
    <message>
        <source>first token ≈ {time}</source>
        <translation>首个 token ≈ {time}</translation>
    </message>
    <message>
        <source>{count} s</source>
        <translation>{count} 秒</translation>
    </message>
    <message>
        <source>{count} min</source>
        <translation>{count} 分钟</translation>
    </message>
    <message>
        <source>quality: {before} → {after}</source>
        <translation>质量：{before} → {after}</translation>
    </message>
    <message>
        <source>same quality: {after}</source>
        <translation>质量不变：{after}</translation>
    </message>
    <message>
        <source>quality: a little lower, still {after}</source>
        <translation>质量略降，仍为{after}</translation>
    </message>
    <message>
        <source>quality: a little higher, still {after}</source>
        <translation>质量略升，仍为{after}</translation>
    </message>
    <message>
        <source>This computer</source>
        <translation>本机</translation>
    </message>
    <message>
        <source>, </source>
        <translation>，</translation>
    </message>
    <message>
        <source>RAM</source>
        <translation>内存</translation>
    </message>
</context>
<context>
    <name>WorkerCard</name>
    <message>
        <source>Include {name}</source>
        <translation>包含 {name}</translation>
    </message>
    <message>
        <source>Plan on it</source>
        <translation>按此规划</translation>
    </message>
    <message>
        <source>Plan on {name}</source>
        <translation>按 {name} 规划</translation>
    </message>
    <message>
        <source>More for {name}</source>
        <translation>{name} 的更多操作</translation>
    </message>
    <message>
        <source>No answer</source>
        <translation>无响应</translation>
    </message>
    <message>
        <source>Asking…</source>
        <translation>正在询问…</translation>
    </message>
    <message>
        <source>Live</source>
        <translation>实时</translation>
    </message>
    <message>
        <source>Read {count} h ago</source>
        <translation>{count} 小时前读取</translation>
    </message>
    <message>
        <source>Read {count} min ago</source>
        <translation>{count} 分钟前读取</translation>
    </message>
    <message>
        <source>Read {count} s ago</source>
        <translation>{count} 秒前读取</translation>
    </message>
</context>
<context>
    <name>WorkerDialog</name>
    <message>
        <source>Edit the worker</source>
        <translation>编辑节点</translation>
    </message>
    <message>
        <source>Add a worker</source>
        <translation>添加节点</translation>
    </message>
    <message>
        <source>Any computer that ssh reaches without a prompt. Nothing is installed there.</source>
        <translation>任何可用 ssh 免交互登录的电脑均可，不会在上面安装任何东西。</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>The address, if empty</source>
        <translation>留空则使用地址</translation>
    </message>
    <message>
        <source>SSH address</source>
        <translation>SSH 地址</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Labels</source>
        <translation>标签</translation>
    </message>
</context>
<context>
    <name>WorkersPage</name>
    <message>
        <source>Filter: lab, 4090, 24GiB…</source>
        <translation>筛选：lab、4090、24GiB…</translation>
    </message>
    <message>
        <source>Filter by name, label or GPU</source>
        <translation>按名称、标签或 GPU 筛选</translation>
    </message>
    <message>
        <source>No workers yet</source>
        <translation>还没有节点</translation>
    </message>
    <message>
        <source>A worker is another computer that ssh reaches. Plan on it, or across several at once.</source>
        <translation>节点是可通过 ssh 访问的另一台电脑。可以按它规划，也可以跨多台一起规划。</translation>
    </message>
    <message>
        <source>No worker matches.</source>
        <translation>没有匹配的节点。</translation>
    </message>
    <message>
        <source>A path on the ticked workers: ~/models/model.gguf</source>
        <translation>所选节点上的路径：~/models/model.gguf</translation>
    </message>
    <message>
        <source>A path to ask the ticked workers for</source>
        <translation>要在所选节点上查找的路径</translation>
    </message>
    <message>
        <source>Find and plan</source>
        <translation>查找并规划</translation>
    </message>
    <message>
        <source>Join over RPC</source>
        <translation>通过 RPC 联合</translation>
    </message>
    <message>
        <source>Plan across the chosen machine and the ticked workers</source>
        <translation>跨当前机器和所选节点进行规划</translation>
    </message>
    <message>
        <source>Add a worker…</source>
        <translation>添加节点…</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>Calibrate…</source>
        <translation>校准…</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Found on {name}.</source>
        <translation>已在 {name} 上找到。</translation>
    </message>
    <message>
        <source>Asking the workers…</source>
        <translation>正在询问节点…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Left out, with no answer: {names}.</source>
        <translation>因无响应而略过：{names}。</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>移出列表</translation>
    </message>
    <message>
        <source>Removed {name}.</source>
        <translation>已移除 {name}。</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
</context>
<context>
    <name>_Line</name>
    <message>
        <source>{size}, free unknown</source>
        <translation>{size}，可用量未知</translation>
    </message>
    <message>
        <source>No reading</source>
        <translation>无读数</translation>
    </message>
    <message>
        <source>{size} over</source>
        <translation>超出 {size}</translation>
    </message>
    <message>
        <source>{size} from disk</source>
        <translation>{size} 从磁盘读取</translation>
    </message>
    <message>
        <source>{part} of {whole} free</source>
        <translation>可用 {part} / {whole}</translation>
    </message>
    <message>
        <source>{part} of {whole}</source>
        <translation>{part} / {whole}</translation>
    </message>
</context>
</TS>
