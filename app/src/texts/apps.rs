//! Apps, their editor and the builder.

texts! {
    Apps, apps;

    apps: "Apps", "应用";
    lead: "An app repeats a piece of work from a form. Make one from a conversation that went well, with “Save as App” in its menu.",
        "应用通过表单重复一项工作。在效果不错的对话中，从菜单选择“保存为应用”即可创建。";
    search: "Search apps", "搜索应用";
    only_mine: "Only mine", "只看我的";
    new_app: "New app", "新建应用";
    no_apps: "No apps yet. Those that you make, and those that colleagues share, appear here.", "还没有应用。你创建的和同事共享的应用会显示在这里。";
    none_found: "No app matches. Try other words.", "没有匹配的应用，请换个词试试。";
    private: "Private", "仅自己可见";
    version: "Version {}", "版本 {}";
    older: "Older", "更早";
    newest: "Back to the newest", "回到最新";

    // An app's page
    run: "Run", "运行";
    no_inputs: "This app needs nothing from you.", "此应用无需填写任何内容。";
    runs_as_you: "It runs in your name, with your own connections.", "它以你的名义运行，使用你自己的连接。";
    optional: "{} (optional)", "{}（选填）";
    choose: "Choose…", "请选择…";
    kept_file: "Keeps {} unless you choose another.", "不另选文件则沿用 {}。";
    recent_runs: "Your recent runs", "你最近的运行";
    not_run_yet: "You haven't run it yet.", "你还没有运行过此应用。";
    all_runs: "All your runs of this app", "此应用的全部运行";
    from_the_api: "Run it from a program", "通过程序运行";
    sharing: "Sharing", "共享";
    colleagues_can_run: "Colleagues can run it", "同事可以运行";
    unshare: "Stop sharing", "停止共享";
    unshare_warning: "Only its owner will be able to run {}.", "之后只有所有者能运行 {}。";
    delete_app: "Delete this app?", "删除此应用？";
    delete_app_warning: "{} and its versions will be deleted, and its triggers will start no more runs. Past runs are kept.",
        "将删除 {} 及其全部版本，其触发器不再启动运行。已有的运行会保留。";

    // The editor
    edit_app: "Edit app", "编辑应用";
    name: "Name", "名称";
    inputs: "Inputs", "输入项";
    input_number: "Input {}", "输入项 {}";
    input_name: "Name in the prompt", "提示词中的名称";
    input_label: "Label in the form", "表单中的标签";
    input_type: "Type", "类型";
    text: "Text", "文本";
    number: "Number", "数字";
    choice: "Choice", "选项";
    file: "File", "文件";
    choices: "Choices, one to a line", "可选值（每行一个）";
    default: "Default", "默认值";
    required: "Required", "必填";
    add_input: "Add an input", "添加输入项";
    move_up: "Move up", "上移";
    move_down: "Move down", "下移";
    prompt: "Prompt", "提示词";
    prompt_note: "Write {{name}} where an input's value goes. Inputs that you leave out are added at the end.",
        "用 {{名称}} 标出输入值的位置。未标出的输入项会附在末尾。";
    all_tools: "Every tool that its agent has", "智能体的全部工具";
    all_connections: "Every connection of the person who runs it", "运行者的全部连接";
    save_app: "Save app", "保存应用";
    save_version: "Save new version", "保存新版本";
    changes_from: "What changes from version {}", "相对版本 {} 的改动";
    saved_meanwhile: "Another version was saved meanwhile. Check what changes, and save again.", "期间已保存了另一个版本。请核对改动后再次保存。";

    // Versions
    versions: "Versions", "版本";
    compare_from: "Compare", "对比";
    compare_to: "With", "与";
    current: "Current", "当前";
    restored_from: "Restored from version {}", "恢复自版本 {}";
    restore_note: "Restoring saves a copy as the newest version, so nothing is lost.", "恢复会将该版本另存为最新版本，不会丢失任何内容。";
    one_version: "This is the only version. Each edit makes another, which you can compare here.", "目前只有一个版本。每次编辑都会生成新版本，可在此对比。";
    no_difference: "Nothing differs.", "没有差异。";
    added: "Added: ", "新增：";
    removed: "Removed: ", "删除：";
    all: "All", "全部";

    // The builder
    save_as_app: "Save as App", "保存为应用";
    save_into_app: "Save into existing App", "保存到已有应用";
    review_app: "Review the app", "检查应用";
    which_app: "Choose the app that gets a new version from this conversation.", "选择要根据此对话生成新版本的应用。";
    debugged_here: "This conversation began with one of its runs.", "此对话源自它的一次运行。";
    none_of_yours: "You own no such app. “Save as App” makes a new one.", "你没有符合条件的应用。可用“保存为应用”新建一个。";
    proposing: "The builder is reading the conversation…", "应用构建器正在阅读对话…";
    by_model: "The builder proposes this. Change what you like: nothing is saved until you confirm.", "以下是应用构建器的建议，可随意修改；确认前不会保存。";
    by_questions: "No model could draft it, so this comes from the conversation's questions. Nothing is saved until you confirm.",
        "模型未能起草，以下内容整理自对话中的提问；确认前不会保存。";
    proposed: "An app is ready for review", "应用已起草，等待检查";
    proposed_note: "Nothing is saved until you confirm.", "确认前不会保存。";
    built_in: "Built in", "内置技能";
    builder: "App builder", "应用构建器";
    builder_note: "Proposes an app from a conversation. It wakes when you write “create an app that…” or “update my app…”, and on “Save as App”.",
        "根据对话起草应用。当你写下“创建一个应用……”或“更新我的应用……”，或选择“保存为应用”时启用。";
}
