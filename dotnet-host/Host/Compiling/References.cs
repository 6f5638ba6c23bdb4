using System.Buffers.Binary;
using System.Collections.Immutable;
using System.IO;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Hybrid.Host.Compiling;

/// <summary>
/// Reads another process's assemblies for the compiler. An editor has hundreds, and few of them change when it
/// recompiles, so each file is read once and shared by all compilations until it changes.
/// </summary>
internal static class References
{
    private static readonly Dictionary<string, Loaded> s_loaded = [];

    public static MetadataReference[] Load(string[] paths)
    {
        lock (s_loaded)
        {
            var files = paths.Select(Read).ToList();
            var standard = files.Where(file => file.IsFramework).SelectMany(file => file.SystemTypes.Keys).ToHashSet();
            return [.. files.Select(file => file.IsFramework || !standard.Overlaps(file.SystemTypes.Keys)
                ? file.Reference
                : file.WithoutDuplicates ??= Hide(file, standard))];
        }
    }

    private static Loaded Read(string path)
    {
        var file = new FileInfo(path);
        var stamp = (file.Length, file.LastWriteTimeUtc);
        if (s_loaded.TryGetValue(path, out var known) && known.Stamp == stamp)
        {
            return known;
        }

        // Only the metadata is kept, and the file is closed, so that the editor can write it again.
        var module = ModuleMetadata.CreateFromStream(file.OpenRead(), PEStreamOptions.PrefetchMetadata);
        var metadata = module.GetMetadataReader();
        var systemTypes = new Dictionary<string, TypeDefinitionHandle>();
        foreach (var handle in metadata.TypeDefinitions)
        {
            var type = metadata.GetTypeDefinition(handle);
            if ((type.Attributes & TypeAttributes.VisibilityMask) == TypeAttributes.Public && metadata.StringComparer.StartsWith(type.Namespace, "System"))
            {
                systemTypes[$"{metadata.GetString(type.Namespace)}.{metadata.GetString(type.Name)}"] = handle;
            }
        }

        return s_loaded[path] = new Loaded(path, stamp, AssemblyMetadata.Create(module).GetReference(filePath: path), systemTypes);
    }

    /// <summary>Some libraries bring their own System.Tuple. In a copy those types are made internal, so that the framework's win.</summary>
    private static MetadataReference Hide(Loaded file, HashSet<string> standard)
    {
        var image = File.ReadAllBytes(file.Path);
        using var pe = new PEReader(ImmutableArray.Create(image));
        var metadata = pe.GetMetadataReader();
        var table = pe.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(TableIndex.TypeDef);
        foreach (var (_, handle) in file.SystemTypes.Where(type => standard.Contains(type.Key)))
        {
            var flags = image.AsSpan(table + ((MetadataTokens.GetRowNumber(handle) - 1) * metadata.GetTableRowSize(TableIndex.TypeDef)));
            BinaryPrimitives.WriteInt32LittleEndian(flags, (int)(metadata.GetTypeDefinition(handle).Attributes & ~TypeAttributes.VisibilityMask));
        }

        return MetadataReference.CreateFromImage(image, filePath: file.Path);
    }

    private sealed record Loaded(
        string Path, (long, DateTime) Stamp, MetadataReference Reference, Dictionary<string, TypeDefinitionHandle> SystemTypes)
    {
        public MetadataReference? WithoutDuplicates { get; set; }

        public bool IsFramework => System.IO.Path.GetFileName(Path).Split('.')[0] is "mscorlib" or "netstandard" or "System";
    }
}
