using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using Tickchart.Interop;

namespace Tickchart
{
    /// <summary>One load or reload: it holds what the library reads until that returns.</summary>
    internal sealed unsafe class Loader : IDisposable
    {
        // Static, so that they are never collected.
        private static readonly tickchart_read_fn ReadFileCallback = ReadFile, ListFolderCallback = ListFolder;

        private readonly List<GCHandle> handles = new List<GCHandle>();
        private readonly IChartFiles files;
        private readonly byte* name, data;
        private readonly int size;
        private readonly bool isInMemory;
        private Exception failure;

        /// <summary>With no <paramref name="content"/>, the chart is read from the file of this name.</summary>
        public Loader(string name, byte[] content, IChartFiles files)
        {
            TickchartLibrary.Require();
            this.files = files;
            this.name = Pin(Utf8.Encode(name));
            isInMemory = content != null;
            if (!isInMemory) return;
            data = Pin(content);
            size = content.Length;
        }

        public Diagnostic[] Load(LoadOptions options, out tickchart_chart chart)
        {
            tickchart_load_options native = Translate(options);
            tickchart_chart loaded;
            Status status = isInMemory
                ? Native.tickchart_load_memory(name, data, (nuint)size, &native, &loaded)
                : Native.tickchart_load_file(name, &native, &loaded);
            chart = loaded;
            return Finish(status);
        }

        public Status Reload(tickchart_chart chart)
        {
            tickchart_load_options native = Translate(null);
            return isInMemory
                ? Native.tickchart_reload_memory(chart, name, data, (nuint)size, &native)
                : Native.tickchart_reload_file(chart, name, &native);
        }

        /// <summary>Returns the warnings, or throws.</summary>
        public Diagnostic[] Finish(Status status)
        {
            try
            {
                return TickchartException.CheckLoad(status);
            }
            catch (TickchartException error) when (failure != null)
            {
                throw new TickchartException(Status.IoError, $"{error.Message}\ncause: {failure.Message}");
            }
        }

        public void Dispose() => handles.ForEach(handle => handle.Free());

        [MonoPInvokeCallback(typeof(tickchart_read_fn))]
        private static Status ReadFile(void* context, byte* path, void** data, nuint* size) =>
            From(context).Supply(false, path, data, size);

        [MonoPInvokeCallback(typeof(tickchart_read_fn))]
        private static Status ListFolder(void* context, byte* path, void** data, nuint* size) =>
            From(context).Supply(true, path, data, size);

        private static Loader From(void* context) => (Loader)GCHandle.FromIntPtr((IntPtr)context).Target;

        private Status Supply(bool isFolder, byte* path, void** found, nuint* length)
        {
            try
            {
                byte[] bytes = isFolder ? Lines(files.ListFolder(Utf8.Decode(path))) : files.ReadFile(Utf8.Decode(path));
                if (bytes == null) return Status.UnknownName;
                *found = Pin(bytes);
                *length = (nuint)bytes.Length;
                return Status.Ok;
            }
            catch (Exception error)
            {
                // It must not unwind through the library.
                failure ??= error;
                return Status.IoError;
            }
        }

        private static byte[] Lines(IEnumerable<string> names) =>
            names == null ? null : Encoding.UTF8.GetBytes(string.Join("\n", names));

        private tickchart_load_options Translate(LoadOptions options)
        {
            options ??= new LoadOptions();
            int defineCount = options.Defines.Count;
            var defines = (tickchart_define*)Pin(new byte[defineCount * sizeof(tickchart_define)]);
            for (int index = 0; index < defineCount; index++)
            {
                defines[index].name = Pin(Utf8.Encode(options.Defines[index].Name));
                defines[index].value = Pin(Utf8.Encode(options.Defines[index].Value));
            }
            var native = new tickchart_load_options
            {
                size = (uint)sizeof(tickchart_load_options),
                flags = (options.SinglePrecision ? Native.TICKCHART_LOAD_SINGLE_PRECISION : 0)
                    | (options.TimeInState ? Native.TICKCHART_LOAD_TIME_IN_STATE : 0),
                seed = options.Seed,
                backend = options.Backend,
                string_capacity = options.StringCapacity,
                loop_fuel = options.LoopFuel,
                event_limit = options.EventLimit,
                stack_depth = options.StackDepth,
                steps_per_tick = options.StepsPerTick,
                defines = defines,
                define_count = (nuint)defineCount,
                root = string.IsNullOrEmpty(options.Root) ? null : Pin(Utf8.Encode(options.Root)),
            };
            if (files == null) return native;
            handles.Add(GCHandle.Alloc(this));
            native.context = (void*)GCHandle.ToIntPtr(handles[handles.Count - 1]);
            native.read_file = Marshal.GetFunctionPointerForDelegate(ReadFileCallback);
            native.list_folder = Marshal.GetFunctionPointerForDelegate(ListFolderCallback);
            return native;
        }

        private byte* Pin(byte[] bytes)
        {
            if (bytes.Length == 0) return null;
            handles.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
            return (byte*)handles[handles.Count - 1].AddrOfPinnedObject();
        }
    }
}
